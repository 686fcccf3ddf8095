#!/usr/bin/env bash
# Usage: ci/bench.sh [bench_profiler flags]
# Installs what is missing, builds optimised, and runs the benchmarks.
set -euo pipefail
# shellcheck source=ci/setup.sh
source "$(dirname "$0")/setup.sh"

need_packages "${bench_packages[@]}"
configure build -DCMAKE_BUILD_TYPE=Release -DTARE_BENCHMARKS=ON
build build --target bench_profiler tare_cli
# By a relative path, because saved runs record it.
exec "$(realpath --relative-to=. "$root/build")/bench_profiler" "$@"
