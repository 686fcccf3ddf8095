#!/usr/bin/env bash
# Usage: ci/data-branch.sh fetch|push
# Keeps the history's folder as a work tree of origin's branch "history", which holds nothing else.
set -euo pipefail
# shellcheck source=ci/history.sh
source "$(dirname "$0")/history.sh"

in_history() { git -C "$history" "$@"; }

# Takes in what origin has. Files are named by their content, so two jobs never conflict.
catch_up() {
    local found=0
    in_history ls-remote --exit-code origin refs/heads/history >/dev/null || found=$?
    ((found == 0 || found == 2)) || fail "origin cannot be reached."
    if ((found == 0)); then
        in_history fetch --quiet origin refs/heads/history
        in_history reset --quiet FETCH_HEAD
        in_history ls-files -z --deleted | in_history checkout-index -z --stdin
    fi
}

if [[ ! -e $history/.git ]]; then
    # A work tree shares the remote and its credentials. It is made aside, as the folder may hold runs.
    make_scratch
    git -C "$root" worktree add --quiet --detach --no-checkout "$scratch/history"
    git -C "$scratch/history" symbolic-ref HEAD refs/heads/history
    mkdir -p "$history"
    mv "$scratch/history/.git" "$history/"
    in_history worktree repair 2>/dev/null
fi

case ${1-} in
fetch) catch_up ;;
push)
    for _ in 1 2 3 4 5; do
        catch_up
        in_history add --all
        in_history diff --cached --quiet || in_history commit --quiet -m "Add to the history"
        in_history push --quiet origin HEAD:refs/heads/history && exit
    done
    fail "the history could not be pushed."
    ;;
*) fail "expected fetch or push." ;;
esac
