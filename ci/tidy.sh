#!/usr/bin/env bash
# Usage: ci/tidy.sh BUILD_FOLDER CHECKS FILE
# From the project's root, runs clang-tidy on one translation unit, unless it has passed before with the
# same tool, settings and compile command, and the same content in every file that it read.
set -euo pipefail
build=$1 checks=$2 file=$3
# Version 22 passes over system headers, which is most of the time of 19.
tidy=(clang-tidy-22 -p "$build" --quiet --checks="$checks")

cache=${XDG_CACHE_HOME:-$HOME/.cache}/tare-tidy
mkdir -p "$cache"
key=$({
    echo "${tidy[*]}"
    stat --dereference --format='%s %Y' "$(command -v "${tidy[0]}")"
    cat .clang-tidy tests/.clang-tidy
    jq --arg file "$file" 'map(select(.file == $file))' "$build/compile_commands.json"
} | sha256sum)
manifest=$cache/${key%% *}
sha256sum --check --status "$manifest" 2>/dev/null && exit

scratch=$(mktemp -d "$cache/new-XXXXXX")
trap 'rm -rf "$scratch"' EXIT
touch "$scratch/began"
"${tidy[@]}" --extra-arg="-Wp,-MD,$scratch/rule" "$file" 2>&1 | sed '/^[0-9]* warnings\? generated\.$/d'
# shellcheck disable=SC2162  # Backslashes join the rule's lines, and escape spaces.
read -a inputs <"$scratch/rule"
# A file that was edited meanwhile may not be the one that passed.
if [[ -z $(find "${inputs[@]:1}" -newer "$scratch/began") ]]; then
    sha256sum "${inputs[@]:1}" >"$scratch/manifest"
    mv "$scratch/manifest" "$manifest"
fi
