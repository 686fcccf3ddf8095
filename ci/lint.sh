#!/usr/bin/env bash
# Usage: ci/lint.sh [--thorough]
# Checks the layering, and runs every linter on every file. With --thorough, clang-tidy reads each file
# alone, which shows a missing include, and runs its path-sensitive analyser too.
set -euo pipefail
# shellcheck source=ci/setup.sh
source "$(dirname "$0")/setup.sh"
cd "$root"
case ${1-} in
    '') unity=ON checks='-clang-analyzer-*,-bugprone-suspicious-include' ;;
    --thorough) unity=OFF checks= ;;
    *) fail "the only flag is --thorough." ;;
esac

need_packages "${test_packages[@]}" clang-format-19 clang-tidy-22 shellcheck eslint node-typescript python3-dev

# forbid PATTERN FOLDER...
forbid() {
    if grep -rnE --include='*.[ch]pp' "^#include [\"<]($1)" "${@:2}"; then
        echo "These includes run against the layering." >&2
        exit 1
    fi
}
forbid 'scenarios/|harness/' profiler
forbid 'profiler/|fmt/' profiler/include
forbid 'fmt/' profiler/record
forbid 'harness/|profiler/' scenarios
# record/ yields blocks, and knows nothing of decoded traces but the count of what it lost.
forbid 'profiler/(formats/|model/([^l]|l[^o]))' profiler/record

# check_layers TOP LINE...: a folder of TOP includes only itself and the folders on earlier lines.
check_layers() {
    local top=$1 layers=("${@:2}") folder index later
    for folder in "$top"/*/; do
        [[ " ${layers[*]} " == *" $(basename "$folder") "* ]] || fail "$folder has no place in the layering."
    done
    for index in "${!layers[@]}"; do
        for folder in ${layers[index]}; do
            later=" ${layers[*]:index} "
            later=${later/ $folder / }
            forbid "$top/(${later// /|})/" "$top/$folder"
        done
    done
}
check_layers profiler include base model formats record decode control 'c tracer kernels cuda nvtx python torch' 'analysis render' report cli
check_layers harness 'stats system' runs measure judge 'live report' history 'runner include' baselines benchmarks \
    peers 'cli calibration'
forbid 'profiler/([^br]|re[^n])|tare/' profiler/render

# Each counter's name is spelt in one place. "ranges" is also a plain word.
names=$(sed -n 's/^inline constexpr Counter [a-z0-9_]*{\("[a-z0-9]*_[a-z0-9_]*"\).*/\1/p' harness/runs/counters.hpp)
if grep -rnF --include='*.[ch]pp' --exclude=counters.hpp "$names" harness; then
    echo "Name these counters by the constants of harness/runs/counters.hpp." >&2
    exit 1
fi

shellcheck --external-sources ci/*.sh harness/peers/contestants/*.sh ci/own-gate.env .ci/run tests/package/*.sh
if command -v actionlint >/dev/null; then actionlint; fi

# The scripts of a page share one scope.
export NODE_PATH=/usr/share/nodejs
for page in harness/history/site profiler/report/page; do
    scripts=(profiler/render/page/*.js "$page"/*.js)
    cat "${scripts[@]}" | /usr/bin/eslint --format unix --stdin
    /usr/bin/tsc --allowJs --checkJs --noEmit --strict --target es2020 --typeRoots .ci "${scripts[@]}"
done

# Debian has no ruff.
linters=$root/build-lint-packages
[[ -d $linters/conda-meta ]] || conda_environment "$linters" 'ruff=0.16' 'mypy=2.3'
"$linters/bin/ruff" check --no-cache
"$linters/bin/ruff" format --no-cache --check profiler/python harness/peers/python tests/python
(cd profiler/python && "$linters/bin/mypy" --strict --cache-dir=/dev/null tare)
"$linters/bin/mypy" --strict --cache-dir=/dev/null --ignore-missing-imports harness/peers/python

sources=(profiler scenarios harness tests)
find "${sources[@]}" \( -name '*.[ch]pp' -o -name '*.[ch]' -o -name '*.cu' \) -print0 | xargs -0 clang-format-19 --dry-run --Werror

configure build-lint -DCMAKE_UNITY_BUILD=$unity -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON -DTARE_BENCHMARKS=ON -DTARE_TESTS=ON \
    -DTARE_PEERS="${TARE_PEERS-}"
build build-lint --target tare_build_facts
# The units are all that this machine can build: the toolkit's if it has that, and the peers' if
# TARE_PEERS names their packages.
jq --raw-output '.[].file' build-lint/compile_commands.json | sort -u |
    xargs -d '\n' -n 1 -P "$(nproc)" ci/tidy.sh build-lint "$checks"
# A build for Python 3.11 leaves this file out.
clang-tidy-22 --quiet --checks="$checks" profiler/python/monitoring_hook.cpp -- -std=c++20 -I. -Iprofiler/include \
    -isystem "$(echo "$(newer_python)"/include/python3.*)"
echo "The linters found nothing."
