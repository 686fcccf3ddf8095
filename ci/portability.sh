#!/usr/bin/env bash
# Usage: ci/portability.sh [clang] [gcc13] [conda] [aarch64] [minimal]
# Builds and tests copies of the last commit on the platforms that .ci/run leaves out; all of them by
# default. Each is a whole build, and minimal needs root.
set -euo pipefail
# shellcheck source=ci/setup.sh
source "$(dirname "$0")/setup.sh"

# Clang 19, without the CUDA Toolkit.
test_clang() {
    need_packages "${test_packages[@]}" clang-19
    CXX=clang++-19 cmake -S "$copy" -B "$copy/build" -DTARE_CUDA=OFF --log-level=WARNING
    CI=true "$copy/ci/test.sh"
}

# As near as conda-forge comes to Ubuntu 24.04, where the gate's action builds tare. The flags are
# those that Ubuntu's GCC turns on by itself. The tests are those of what the action runs.
test_gcc13() {
    local root=$copy TARE_CONDA=$scratch/gcc13
    conda_environment "$TARE_CONDA" "${conda_packages[@]}" gxx=13.3 cmake=3.28 fmt=9.1 benchmark=1.8 \
        libboost-devel=1.83 eigen=3.4 cli11=2.4 nlohmann_json=3.11 simdjson=3.10 libsqlite=3.45
    use_conda
    CXXFLAGS='-D_FORTIFY_SOURCE=3 -fstack-protector-strong -fstack-clash-protection -fcf-protection' \
        LDFLAGS="$LDFLAGS -Wl,--as-needed" configure build -DTARE_CUDA=OFF -DTARE_TESTS=ON -DTARE_WERROR=ON
    build build --target harness_tests
    "$copy/build/tests/harness_tests" --gtest_brief=1 --gtest_filter='Gate.*:Compare*'
}

# conda-forge's current GCC and libraries.
test_conda() {
    CI=true TARE_CONDA=${TARE_CONDA:-$scratch/conda} "$copy/ci/test.sh"
}

# The profiler's tests under qemu-user, but for those that start other programs.
test_aarch64() {
    need_packages "${test_packages[@]}" g++-aarch64-linux-gnu qemu-user
    local system=$scratch/arm64 package
    mkdir -p "$system"/lists/partial
    touch "$system/status"
    # Unpacked here, so that this machine needs no second architecture.
    local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o APT::Sandbox::User="$(id -un)"
        -o Dir::State::Lists="$system/lists" -o Dir::State::status="$system/status" -o Dir::Cache="$system")
    "${apt[@]}" update || echo "Going on with the package lists that came." >&2
    (cd "$system" && "${apt[@]}" download libfmt{9,-dev} zlib1g{,-dev} libsqlite3-{0,dev} libsimdjson{14,-dev} lib{gtest,gmock,rapidcheck}-dev nlohmann-json3-dev)
    for package in "$system"/*.deb; do dpkg --extract "$package" "$system"; done
    local libraries=$system/usr/lib/aarch64-linux-gnu
    cp -a "$system"/lib/aarch64-linux-gnu/* "$libraries"
    ln -sf libz.so.1 "$libraries/libz.so"

    local root=$copy
    configure build -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ \
        -DCMAKE_PREFIX_PATH="$system/usr" -DCMAKE_EXE_LINKER_FLAGS="-Wl,-rpath-link,$libraries" \
        -DTARE_BENCHMARKS=OFF -DTARE_CUDA=OFF -DTARE_TESTS=ON -DTARE_WERROR=ON
    build build --target profiler_tests
    RC_PARAMS="seed=1 max_success=20" qemu-aarch64 -L /usr/aarch64-linux-gnu -E LD_LIBRARY_PATH="$libraries" \
        "$copy/build/tests/profiler_tests" --gtest_brief=1 --gtest_filter='-*Process.*:*Stream*.*:HostSafety.*:KeepingUp*.*:OwnName.*'
}

# The README's two commands in a bare Debian 12, and then the packages in another.
test_minimal() {
    ((EUID == 0)) || fail "minimal needs root, for debootstrap and chroot."
    need_packages debootstrap
    local builder=$scratch/builder user=$scratch/user
    debootstrap --variant=minbase bookworm "$builder" >/dev/null
    cp -a "$builder" "$user"
    git clone --quiet "file://$root" "$builder/tare"
    inside "$builder" 'cd /tare && ci/bench.sh --benchmark_filter=clock && ci/test.sh && ci/package.sh'
    cp "$builder"/tare/build/tare*.{deb,tar.gz} "$user"
    rm -rf "$builder/tare/build"
    cp -a "$builder/tare" "$user"
    inside "$user" /tare/tests/package/use_as_a_stranger.sh
}

# inside ROOT COMMAND: its mounts go when it ends.
inside() {
    # shellcheck disable=SC2016  # The inner shell expands them.
    unshare --mount sh -c 'mount --rbind /proc "$0/proc" && mount --rbind /sys "$0/sys" && mount --rbind /dev "$0/dev" &&
        exec chroot "$0" env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin HOME=/root ${http_proxy:+"http_proxy=$http_proxy"} bash -c "$1"' "$1" "$2"
}

(($# > 0)) || set -- clang gcc13 conda aarch64 minimal
for platform; do
    declare -F "test_$platform" >/dev/null || fail "$platform is none of clang, gcc13, conda, aarch64 and minimal."
done
make_scratch
chmod a+rx "$scratch"  # Some tests give up their privileges, and then load the library again.
for platform; do
    copy=$scratch/$platform-copy
    check_out "$copy" "$(git -C "$root" rev-parse HEAD)"
    (CCACHE_BASEDIR=$copy "test_$platform")
    echo "$platform passes."
done
