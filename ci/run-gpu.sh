#!/bin/sh
# The run.sh of ci/pack-gpu.sh's folder. Runs the GPU tests and then the cuda family, which gets any
# arguments, such as --benchmark_out=FILE.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
export LD_LIBRARY_PATH="$here/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"

run() {
    program=$here/bin/$1
    shift
    if "$program" --help >/dev/null 2>&1; then
        "$program" "$@"
    else
        "$here/libc/ld-linux-x86-64.so.2" --library-path "$here/libc:$LD_LIBRARY_PATH" "$program" "$@"
    fi
}

run gpu_tests
run bench_profiler --benchmark_filter='^cuda/' "$@"
