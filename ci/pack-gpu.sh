#!/usr/bin/env bash
# Usage: ci/pack-gpu.sh [FOLDER]
# Packs the GPU tests and benchmarks, with every library but the driver, into a new folder:
# build/gpu-pack by default. Copy it to a machine with a GPU and run FOLDER/run.sh.
set -euo pipefail
# shellcheck source=ci/setup.sh
source "$(dirname "$0")/setup.sh"

folder=${1:-$root/build/gpu-pack}
[[ $# -eq 1 ]] || rm -rf "$folder"
[[ ! -e $folder ]] || fail "$folder exists. Name a new folder."

need_packages "${test_packages[@]}"
configure build -DCMAKE_BUILD_TYPE=Release -DTARE_BENCHMARKS=ON -DTARE_TESTS=ON -DTARE_CUDA=ON
build build --target bench_profiler gpu_tests

programs=("$root/build/bench_profiler" "$root/build/tests/gpu_tests")
mkdir -p "$folder"/{bin,lib,libc}
cp "${programs[@]}" "$folder/bin"
ldd "${programs[@]}" | awk '$2 == "=>" { print $3 } $1 ~ /^\/.*ld-linux/ { print $1 }' | sort -u | xargs cp -t "$folder/lib"
# The C library is for machines with an older one. The driver needs its other parts to match.
mv "$folder"/lib/{ld-linux*,libc.so*,libm.so*} "$folder/libc"
for part in libdl.so.2 libpthread.so.0 librt.so.1; do
    cp "$(c++ -print-file-name="$part")" "$folder/libc"
    rm -f "$folder/lib/$part"
done
strip --strip-unneeded "$folder"/{bin,lib}/*
cp "$root/ci/run-gpu.sh" "$folder/run.sh"
du -sh "$folder"
