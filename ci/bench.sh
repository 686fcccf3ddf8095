#!/usr/bin/env bash
# Usage: ci/bench.sh [bench_profiler flags]
# Installs what is missing, builds bench_profiler optimised, and runs it. If it saves a run, this then
# builds build/tare, which reads runs.
set -euo pipefail
# shellcheck source=ci/setup.sh
source "$(dirname "$0")/setup.sh"

need_packages "${bench_packages[@]}"
configure build -DCMAKE_BUILD_TYPE=Release -DTARE_BENCHMARKS=ON
build build --target bench_profiler
status=0
# By a relative path, because saved runs record it.
"$(realpath --relative-to=. "$root/build")/bench_profiler" "$@" || status=$?
if ((status < 2)) && [[ -n ${BENCHMARK_OUT-} || " $*" == *" --benchmark_out="* ]]; then
    echo "Building build/tare, which reads the saved run." >&2
    # Quietly, so that the tables stay on the screen. A failure is repeated aloud.
    build build --target tare_cli 2>/dev/null || build build --target tare_cli
fi
exit "$status"
