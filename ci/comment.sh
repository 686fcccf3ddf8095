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
mark='<!-- tare compare -->'

body() {
    if [[ -f $file && -s $file && ! -L $file ]]; then
        head -c 64000 "$file"
    else
        echo "**The comparison ended before it had a result, so nothing is known.** See its log."
    fi
    printf '\nFor commit %s.\n%s\n' "$commit" "$mark"
}

pulls=$(gh api --paginate "repos/$GH_REPO/pulls?state=open" --jq ".[] | select(.head.sha == \"$commit\") | .number")
for pull in $pulls; do
    ours=$(gh api --paginate "repos/$GH_REPO/issues/$pull/comments" \
        --jq ".[] | select(.user.login == \"github-actions[bot]\" and (.body | contains(\"$mark\"))) | .id")
    if [[ -n $ours ]]; then
        body | gh api --silent --method PATCH "repos/$GH_REPO/issues/comments/${ours%%$'\n'*}" --field body=@-
    else
        body | gh api --silent --method POST "repos/$GH_REPO/issues/$pull/comments" --field body=@-
    fi
done
