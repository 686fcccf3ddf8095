# shellcheck shell=bash
# Sourced by gate.sh, after setup.sh. Copies a repository with its submodules, and fetches only what
# is not on this machine.

# copy_of REPOSITORY FOLDER [COMMIT]: without a commit, copies the work tree as it stands. Prints a
# line for each file or submodule that the copy lacks.
copy_of() {
    local source=$1 copy=$2 commit=${3-}
    check_out "$copy" "${commit:-$(git -C "$source" rev-parse HEAD)}" "$source" >&2
    # The relative address of a submodule needs the true origin.
    git -C "$copy" config remote.origin.url "$(git -C "$source" remote get-url origin 2>/dev/null || echo "$source")"
    if [[ -n $commit ]]; then
        copy_submodules "$source" "$copy" committed < <(git -C "$copy" ls-files -z --stage)
    else
        copy_changes "$source" "$copy"
        copy_submodules "$source" "$copy" '' < <(git -C "$source" ls-files -z --stage)
        git -C "$copy" add --all --no-warn-embedded-repo
    fi
    list_lfs_pointers "$copy"
}

# changed_files REPOSITORY [git diff-index flags]: with the new files that git does not ignore.
changed_files() {
    git -C "$1" diff-index -z --name-only --ignore-submodules "${@:2}" HEAD --
    git -C "$1" ls-files -z --others --exclude-standard
}

# copy_changes REPOSITORY FOLDER: as whole files, since a patch would hold what a filter made of them.
copy_changes() {
    changed_files "$1" | (cd "$2" && xargs -0 rm -rf --)
    changed_files "$1" --diff-filter=d | tar -C "$1" --null --files-from=- -c | tar -C "$2" -x
}

# copy_submodules REPOSITORY FOLDER COMMITTED: reads the entries of an index. If COMMITTED is empty,
# a submodule that is present is copied as it stands.
copy_submodules() {
    local entries entry commit path
    mapfile -d '' entries < <(grep -z '^160000 ')
    for entry in "${entries[@]}"; do
        read -r _ commit _ <<<"$entry"
        path=${entry#*$'\t'}
        if [[ -e $1/$path/.git ]] && { [[ -z $3 ]] || git -C "$1/$path" cat-file -e "$commit" 2>/dev/null; }; then
            copy_of "$1/$path" "$2/$path" "${3:+$commit}"
        else
            git -C "$2" update-index --add --cacheinfo "160000,$commit,$path"
            git -C "$2" submodule --quiet update --init --recursive -- "$path" >&2 ||
                echo "$2/$path: the submodule's commit $commit could not be fetched. Fetch it in your repository first."
        fi
    done
}

# list_lfs_pointers FOLDER
list_lfs_pointers() {
    local path
    git -C "$1" ls-files -z ':(attr:filter=lfs)' | while IFS= read -rd '' path; do
        if cmp -s -n 23 "$1/$path" <(echo 'version https://git-lfs'); then
            echo "$1/$path: this is only a Git LFS pointer. Run git lfs fetch for both commits first."
        fi
    done
}
