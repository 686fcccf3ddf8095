#!/usr/bin/env bash
# Usage: ci/bench.sh [bench_profiler flags]
# Installs what is missing, builds bench_profiler optimised, and runs it. If it saves a run, this then
# builds build/tare, which reads runs. The first time, a filter that is one family's name gets its
# tables before the other families are built.
set -euo pipefail
# shellcheck source=ci/setup.sh
source "$(dirname "$0")/setup.sh"

need_packages "${bench_packages[@]}"
configure build -DCMAKE_BUILD_TYPE=Release -DTARE_BENCHMARKS=ON
program=bench_profiler
later=()
if [[ -n ${BENCHMARK_OUT-} || " $*" == *" --benchmark_out="* ]]; then
    later=(tare_cli)
elif [[ ! -e $root/build/$program && $* =~ ^--benchmark_filter=\^?([a-z]+)/?$ ]] &&
    grep -q "^Family ${BASH_REMATCH[1]}_family" "$root/harness/benchmarks/families.hpp"; then
    program=bench_${BASH_REMATCH[1]}
    later=(bench_profiler)
fi
build build --target "$program"
status=0
# By a relative path, because saved runs record it.
"$(realpath --relative-to=. "$root/build")/$program" "$@" || status=$?
if ((status < 2 && ${#later[@]} > 0)); then
    echo "Building build/${later[0]%_cli} for your next command." >&2
    # Quietly, so that the tables stay on the screen. A failure is repeated aloud.
    build build --target "${later[@]}" 2>/dev/null || build build --target "${later[@]}"
fi
exit "$status"
