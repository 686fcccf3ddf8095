#!/usr/bin/env bash
# Usage: ci/comment.sh FILE COMMIT
# Keeps one comment, with FILE's text, on each open pull request of $GH_REPO whose head is COMMIT.
# FILE may come from a fork, so it is only ever text, and has no say in where it goes.
set -euo pipefail

file=$1
commit=$2
[[ $commit =~ ^[0-9a-f]{40,64}$ && -f $file && ! -L $file ]] || {
    echo "$0: expected a plain file and a whole commit id" >&2
    exit 2
}
mark='<!-- tare compare -->'

body() {
    head -c 64000 "$file"
    printf '\nMeasured at %s.\n%s\n' "$commit" "$mark"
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
