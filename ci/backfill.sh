#!/usr/bin/env bash
# Usage: ci/backfill.sh FROM..TO [bench_profiler flags]
# Measures each commit of the range on this machine, oldest first, and then does as nightly.sh does.
set -euo pipefail
# shellcheck source=ci/history.sh
source "$(dirname "$0")/history.sh"

commits=$(git -C "$root" rev-list --first-parent --reverse "${1-}" -- || true)
[[ -n $commits ]] || fail "expected a range that holds commits, such as main~10..main."
prepare tare_cli
for commit in $commits; do
    git -C "$root" show --no-patch --oneline "$commit" >&2
    if compgen -G "$history/runs/${commit:0:12}-*.json" >/dev/null; then
        echo "The history has it already." >&2
        continue
    fi
    check_out "$scratch/copy" "$commit"
    { build_copy "$scratch/copy" bench_profiler && measure "$scratch/copy" "${@:2}"; } ||
        echo "$commit could not be measured in full. Going on." >&2
done
conclude
