# shellcheck shell=bash
# Sourced by the scripts that keep a history.

# shellcheck source=ci/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

history=${TARE_HISTORY:-$root/.history}
site=${TARE_SITE:-$root/build/site}
processes=${TARE_PROCESSES:-5}
[[ $processes =~ ^[1-9][0-9]*$ ]] || fail "TARE_PROCESSES=$processes is not a count."
tare=$root/build/tare
budgets=${TARE_BUDGETS-$(compgen -G "$root/results/budgets.json" || true)}

prepare() {
    need_packages "${bench_packages[@]}" ccache valgrind
    configure build -DCMAKE_BUILD_TYPE=Release -DTARE_BENCHMARKS=ON
    build build --target "$@"
    make_scratch
}

# measure CHECKOUT [bench_profiler flags]: adds one run, of several fresh processes, to the history.
# Returns 1 if a benchmark failed, and 2 if nothing was added.
measure() {
    local runs commit process status=0 counting=()
    runs=$(mktemp -d "$scratch/runs-XXXXXX")
    # Instructions are the same in every process, so only the first counts them.
    if command -v valgrind >/dev/null && [[ $("$1/build/bench_profiler" --help) == *--tare_instructions* ]]; then
        counting=(--tare_instructions)
    fi
    for ((process = 1; process <= processes; ++process)); do
        echo "Process $process of $processes" >&2
        "$1/build/bench_profiler" "${@:2}" "${counting[@]}" --benchmark_out="$runs/$process.json" >/dev/null || status=1
        counting=()
    done
    commit=$(git -C "$1" describe --always --dirty --abbrev=64 --exclude='*')
    "$tare" history add "$runs" --dir "$history" --commit "$commit" \
        --date "$(git -C "$1" show --no-patch --format=%cI)" >&2 || return 2
    return $status
}

# Writes the site whatever the check finds, and returns as the check does.
conclude() {
    local common=(--dir "$history" ${budgets:+--budgets "$budgets"})
    "$tare" history report "${common[@]}" --out "$site" --repository "${TARE_REPOSITORY-}" >&2 || return 2
    "$tare" history check "${common[@]}" --format "${TARE_FORMAT:-text}"
}
