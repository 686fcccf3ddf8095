#!/usr/bin/env bash
# Run by ci/portability.sh, in a bare Debian that has the two packages and a clone, but no build.
set -euxo pipefail
export DEBIAN_FRONTEND=noninteractive
mkdir /stranger
cd /stranger
# shellcheck disable=SC2016  # They are Markdown's backquotes.
sed -n '/^```cpp$/,/^```$/{/^```/!p;/^```$/q}' /tare/README.md >example.cpp

# profile HOW [cmake flags]: builds the README's example with these lines of CMake, and runs it.
profile() {
    printf '%s\n' 'cmake_minimum_required(VERSION 3.21)' 'project(stranger CXX)' "$1" \
        'add_executable(example example.cpp)' 'target_link_libraries(example tare::tare)' >CMakeLists.txt
    rm -rf build trace.json
    cmake -S . -B build "${@:2}" >/dev/null
    cmake --build build --parallel "$(nproc)" >/dev/null
    TARE_TRACE=trace.json build/example
    grep '"name":"load"' trace.json
}

apt-get update -qq
apt-get install -y -qq --no-install-recommends g++ make cmake git libfmt-dev zlib1g-dev >/dev/null
profile 'include(FetchContent)
FetchContent_Declare(tare GIT_REPOSITORY file:///tare GIT_TAG HEAD)
FetchContent_MakeAvailable(tare)'

apt-get install -y -qq --no-install-recommends /tare*.deb >/dev/null
profile 'find_package(tare REQUIRED)'
tare summary trace.json
bench_profiler --benchmark_filter=clock | tail -n 16
dpkg --remove tare

tar -xf /tare*.tar.gz
mv tare-* moved
profile 'find_package(tare REQUIRED)' -DCMAKE_PREFIX_PATH="$PWD/moved"
moved/bin/bench_profiler --benchmark_filter=clock | tail -n 16
