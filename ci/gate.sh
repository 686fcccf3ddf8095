#!/usr/bin/env bash
# Usage: gate.sh --build COMMAND (--program PATH | --exec COMMAND) [--base REF] [--budgets FILE] [--out FILE]
#                [--comment] [--project FOLDER] [tare compare flags, such as --filter REGEX]
# In any git repository: builds copies of the merge base and of the work tree, compares their Google Benchmark
# programs or a command in each, and prints Markdown. Exits as tare compare does. ci/README.md has the details.
set -euo pipefail
# shellcheck source=ci/setup.sh
source "$(dirname "$0")/setup.sh"
# shellcheck source=ci/project-copy.sh
source "$root/ci/project-copy.sh"

command='' program='' timed='' ref='' budgets='' out='' folder=. comments='' flags=()
while (($# > 0)); do
    if [[ $1 =~ ^(--(build|program|exec|base|budgets|out|project))=(.*)$ ]]; then
        set -- "${BASH_REMATCH[1]}" "${BASH_REMATCH[3]}" "${@:2}"
    fi
    [[ $# -gt 1 || ! $1 =~ ^--(build|program|exec|base|budgets|out|project)$ ]] || fail "$1 needs a value."
    case $1 in
    --build) command=$2 && shift ;;
    --program) program=$2 && shift ;;
    --exec) timed=$2 && shift ;;
    --base) ref=$2 && shift ;;
    --budgets) budgets=$2 && shift ;;
    --out) out=$2 && shift ;;
    --project) folder=$2 && shift ;;
    --comment) comments=yes ;;
    --) flags+=("$@") && break ;;
    *) flags+=("$1") ;;
    esac
    shift
done
[[ -n $command && -n $program$timed && (-z $program || -z $timed) ]] ||
    fail "expected --build COMMAND, and either --program PATH or --exec COMMAND. See ci/README.md."
[[ ! ${GITHUB_EVENT_NAME-} =~ ^(pull_request_target|issue_comment|workflow_run)$ ]] ||
    fail "this runs a pull request's code, and $GITHUB_EVENT_NAME would give a fork's a token that can write. Use pull_request."
# The builds and the benchmarks are the pull request's code, and have no use for a token.
export -n GH_TOKEN GITHUB_TOKEN

# In a pull request's job, HEAD may be GitHub's merge of this commit into the newest base.
head=$(git -C "$folder" rev-parse HEAD) || fail "run this inside the repository that is to be compared."
if [[ ${GITHUB_EVENT_NAME-} == pull_request && $head == "${GITHUB_SHA-}" ]]; then
    head=$(git -C "$folder" rev-parse HEAD^2) || fail "the history is not all there. Check out with fetch-depth: 0."
    ref=HEAD^1
fi

# build_side FOLDER NAME
build_side() {
    (cd "$1/$subfolder" && CCACHE_BASEDIR=$1 bash -eo pipefail -c "$command" >&2) || fail "$2 does not build."
    [[ -n $timed || -f $1/$subfolder$program && -x $1/$subfolder$program ]] || fail "the build of $2 made no program $program."
}

compare() {
    project=$(git -C "$folder" rev-parse --show-toplevel)
    subfolder=$(git -C "$folder" rev-parse --show-prefix)
    if [[ -z $ref ]]; then
        for ref in origin/main main origin/master master; do
            ! git -C "$project" rev-parse --quiet --verify "$ref" >/dev/null || break
        done
    fi
    base=$(git -C "$project" merge-base "$ref" HEAD) ||
        fail "$ref and HEAD have no merge base. Is it spelled right, and is the whole history fetched?"
    [[ -z $budgets ]] || flags=(--budgets "$budgets" "${flags[@]}")
    [[ -z $budgets || -f $budgets ]] || fail "--budgets $budgets: there is no such file."

    # The two names are of one length, so that paths in the programs do not move their data apart.
    copy_of "$project" "$scratch/base" "$base" >"$scratch/lacking"
    copy_of "$project" "$scratch/head" >>"$scratch/lacking"

    # The project may need these too, Google Benchmark above all. The subshell keeps its builds from
    # being switched to conda-forge's compiler.
    [[ -n ${TARE-} ]] || (need_packages "${bench_packages[@]}" valgrind)
    build_side "$scratch/base" "the merge base, $base,"
    build_side "$scratch/head" "the work tree"
    if [[ -z ${TARE-} ]]; then
        need_packages "${bench_packages[@]}" valgrind
        TARE=$scratch/tare/tare
        {
            cmake -S "$root" -B "$scratch/tare" --log-level=WARNING -DCMAKE_UNITY_BUILD=ON \
                -DTARE_TESTS=OFF -DTARE_CUDA=OFF && cmake --build "$scratch/tare" --parallel "$(nproc)" --target tare_cli
        } >&2 || fail "tare itself does not build."
    fi
    local sides=(--run "$scratch"/{base,head}/"$subfolder$program")
    [[ -z $timed ]] || sides=(--exec "$timed" "$timed" --in="$scratch"/{base,head}/"$subfolder")
    "$TARE" compare "${sides[@]}" --explain --format markdown "${flags[@]}"
}

make_scratch
report=$scratch/comparison.md
# On its own, so that there is a report however it ends.
set +e
(
    set -e
    compare
) 2>&1 >"$report" | tee "$scratch/log" >&2
status=${PIPESTATUS[0]}
set -e
if [[ ! -s $report ]]; then
    status=2
    # Indented, the log stays text.
    printf '**The comparison did not run, so nothing is known.** Its log ends:\n\n' >"$report"
    tail -n 5 "$scratch/log" | tr -d '\r' | cut -c 1-300 | sed 's/^/    /' >>"$report"
fi
if [[ -s $scratch/lacking ]]; then
    printf '\n**Warning:** the copies (base and head) lack the following, which matters if the build or a benchmark reads it.\n\n'
    head -n 10 "$scratch/lacking" | sed "s|^$scratch/|    |"
fi >>"$report"

cat "$report"
[[ -z ${GITHUB_STEP_SUMMARY-} ]] || cat "$report" >>"$GITHUB_STEP_SUMMARY"
[[ -z $out ]] || { cp "$report" "$out.part" && mv "$out.part" "$out"; }
if [[ -n $comments ]]; then
    GH_TOKEN=${GH_TOKEN:-${GITHUB_TOKEN-}} GH_REPO=${GH_REPO:-${GITHUB_REPOSITORY:-'{owner}/{repo}'}} \
        "$root/ci/comment.sh" "$report" "$head" || echo "$0: the comment could not be posted." >&2
fi
exit "$status"
