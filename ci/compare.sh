#!/usr/bin/env bash
# Usage: ci/compare.sh [BASE_REF] [tare compare flags]
# Compares the work tree with its merge base, and prints Markdown. Exits as tare compare does.
set -euo pipefail
# shellcheck source=ci/setup.sh
source "$(dirname "$0")/setup.sh"

if [[ -n ${1-} && $1 != -* ]]; then
    ref=$1
    shift
elif git -C "$root" rev-parse --quiet --verify origin/main >/dev/null; then
    ref=origin/main
else
    ref=main
fi
base=$(git -C "$root" merge-base "$ref" HEAD) ||
    fail "$ref and HEAD have no merge base. Is it spelled right, and is the whole history fetched?"

need_packages "${bench_packages[@]}" ccache valgrind
make_scratch
check_out "$scratch/base" "$base"
check_out "$scratch/tree" "$(git -C "$root" rev-parse HEAD)"
# The work tree as it stands, with its changes and its new files.
git -C "$scratch/tree" rm -r --quiet .
git -C "$root" ls-files -z --cached --others --exclude-standard |
    tar -C "$root" --null --files-from=- --ignore-failed-read --warning=none -c | tar -C "$scratch/tree" -x
git -C "$scratch/tree" add --all
build_copy "$scratch/base" bench_profiler || fail "the merge base, $base, does not build."
build_copy "$scratch/tree" bench_profiler tare_cli || fail "the work tree does not build."

# Later flags override these.
"$scratch/tree/build/tare" compare --run "$scratch"/{base,tree}/build/bench_profiler \
    --filter '^(ladder/tare[^/]*|(clock|alloc|names|shapes|schema)/[^/]*)/(empty|deep_wide)/' \
    --budget 240 --threshold 3% --budgets "$scratch/tree/results/budgets.json" --format markdown "$@"
