#!/usr/bin/env bash
# Writes the results page, its charts and the README's tables from the saved runs in results/.
set -euo pipefail
# shellcheck source=ci/setup.sh
source "$(dirname "$0")/setup.sh"

need_packages "${bench_packages[@]}"
configure build -DCMAKE_BUILD_TYPE=Release -DTARE_BENCHMARKS=ON
build build --target results_page
"$root/build/calibration/results_page" "$root"
