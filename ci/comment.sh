#!/usr/bin/env bash
# Usage: ci/comment.sh FILE COMMIT
# Keeps one comment, with FILE's text, on each open pull request of $GH_REPO whose head is COMMIT.
# FILE may come from a fork, so it is only ever text, and has no say in where it goes. If it
# is missing or empty, the comment says that there is no result, so that an older one does not stand.
set -euo pipefail

file=$1
commit=$2
[[ $commit =~ ^[0-9a-f]{40,64}$ ]] || {
    echo "$0: expected a whole commit id" >&2
    exit 2
}
[[ ${TARE_GATE_NAME-} =~ ^[A-Za-z0-9_.+-]*$ ]] || {
    echo "$0: a gate's name may hold only letters, digits and _.+-" >&2
    exit 2
}
# Gates with different names keep a comment each.
mark="<!-- tare compare ${TARE_GATE_NAME:+$TARE_GATE_NAME }-->"
# A workflow's own token may not ask whose it is.
author=$(gh api user --jq .login 2>/dev/null) || author='github-actions[bot]'

body() {
    if [[ -f $file && -s $file && ! -L $file ]]; then
        head -c 64000 "$file"
    else
        echo "**The comparison ended before it had a result, so nothing is known.** See its log."
    fi
    printf '\nFor commit %s.\n%s\n' "$commit" "$mark"
}

pulls=$(gh api --paginate "repos/$GH_REPO/pulls?state=open" --jq ".[] | select(.head.sha == \"$commit\") | .number")
[[ -n $pulls ]] || echo "$0: no open pull request has the head $commit, so nothing is posted." >&2
for pull in $pulls; do
    ours=$(gh api --paginate "repos/$GH_REPO/issues/$pull/comments" \
        --jq ".[] | select(.user.login == \"$author\" and (.body | contains(\"$mark\"))) | .id")
    if [[ -n $ours ]]; then
        body | gh api --silent --method PATCH "repos/$GH_REPO/issues/comments/${ours%%$'\n'*}" --field body=@-
    else
        body | gh api --silent --method POST "repos/$GH_REPO/issues/$pull/comments" --field body=@-
    fi
done
