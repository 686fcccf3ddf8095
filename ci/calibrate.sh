#!/usr/bin/env bash
# Usage: ci/calibrate.sh [tables] [history] [gate] [bursts] [commands] [cost] [servers] [report] [idle] [busy] [compile]
# Measures how often tare is right about differences that are known, and prints Markdown tables.
#   tables       The ties and intervals of one run's tables, in seven minutes.
#   history      tare history check on simulated years of a shared runner, in four minutes.
#   gate         tare compare --run with its default time budget, in half an hour.
#   bursts       The same, and a tare::Bench, on costs that come in bursts, in half an hour.
#   commands     tare compare --exec beside hyperfine, in a quarter of an hour.
#   cost         What tare cost finds for a range, beside the suite's figures, in three minutes.
#   servers      What usage readings, pausing, TARE_KEEP_SLOW and --functions cost and give, in five minutes.
#   report       The size of the page of tare report, and its time and memory, for large traces, in five minutes.
#   idle, busy   tare compare beside Google Benchmark's compare.py, with the other cores idle or
#                busy, in a quarter of an hour each.
#   compile      How long tare's headers take to compile, in half a minute.
set -euo pipefail
# shellcheck source=ci/setup.sh
source "$(dirname "$0")/setup.sh"

(($# > 0)) || set -- tables history gate bursts commands cost servers report idle busy compile
loads=()
for part in "$@"; do
    [[ $part =~ ^(tables|history|gate|bursts|commands|cost|servers|report|idle|busy|compile)$ ]] || fail "expected tables, history, gate, bursts, commands, cost, servers, report, idle, busy or compile, not $part"
    [[ $part != idle && $part != busy ]] || loads+=("$part")
done
need_packages "${bench_packages[@]}" jq valgrind ${loads:+libbenchmark-tools python3-scipy}
[[ " $* " != *" commands "* ]] || need_packages hyperfine
configure build -DCMAKE_BUILD_TYPE=Release -DTARE_BENCHMARKS=ON
build build --target calibration
make_scratch
spinners=()
trap 'kill "${spinners[@]}" 2>/dev/null || true; rm -rf "$scratch"' EXIT
known=$root/build/calibration/known

# Each try prints two digits: whether some row is called slower at all, and whether by over 1%.
ours() {
    { "$root/build/tare" compare "$@" --format json || (($? == 1)); } |
        jq -er '.rows | if length == 0 or any(.change == null) then error("a row was not measured") else . end |
            [any(.change_low > 0), any(.verdict == "slower")] | map(if . then 1 else 0 end) | join(" ")'
}

# compare.py gives no verdict. This takes its own test at its own level, and its mean.
theirs() {
    /usr/bin/python3 /usr/share/benchmark/compare.py --dump_to_json "$scratch/diff.json" "$@" >/dev/null 2>&1
    jq -er '(map({(.name): .measurements[0].time}) | add) as $change |
        map(select((.utest.time_pvalue // 1) < 0.05) | $change[.name + "_mean"] // error("no mean")) |
        [any(. > 0), any(. > 0.01)] | map(if . then 1 else 0 end) | join(" ")' "$scratch/diff.json"
}

# builds BASE NEW FILTER ROWS SECONDS: compare.py gets the same time, as 20 repetitions a side.
builds() {
    ours --run "$1" "$2" --filter "$3" --budget "$5" --no-instructions
    theirs benchmarks "$1" "$2" --benchmark_filter="$3" --benchmark_repetitions=20 \
        --benchmark_enable_random_interleaving --benchmark_min_time="$(jq -n "$5 / $4 / 40 / 1.4")"
}

# one_process VARIANT: each takes about a second.
one_process() {
    "${known}_paired" --benchmark_filter="/$1/deep_wide/" --benchmark_min_time=0.26 \
        --benchmark_out="$scratch/run.json" >/dev/null
    ours "$scratch/run.json" --against no_profiler
    "${known}_base" --benchmark_filter="^pair/(base|$1)$" --benchmark_repetitions=20 \
        --benchmark_enable_random_interleaving --benchmark_min_time=0.018 \
        --benchmark_out="$scratch/run.json" &>/dev/null
    theirs filters "$scratch/run.json" base "$1"
}

# trial TITLE TRIES COMMAND...
trial() {
    echo "$load: $1" >&2
    for ((try = 0; try < $2; ++try)); do
        "${@:3}" | paste -s -d ' '
    done >"$scratch/tries"
    awk -v title="$1 | $load" '{ for (i = 1; i <= NF; ++i) sum[i] += $i }
        END { printf "| %s | %d |", title, NR; for (i = 1; i <= 4; ++i) printf " %s |", sum[i]; print "" }' \
        "$scratch/tries"
}

# agreement KIND RUNS PROGRAM FILTER
agreement() {
    echo "tables: $2 runs of $1" >&2
    for ((run = 0; run < $2; ++run)); do
        "$3" --benchmark_filter="$4" --benchmark_out="$scratch/$1-$run.json" >/dev/null
    done
    "$root/build/calibration/agreement" "$1" "$scratch/$1"-*.json
}

# gate_trial TITLE TRIES BASE NEW [tare compare flags]
gate_trial() {
    echo "gate: $1" >&2
    for ((try = 0; try < $2; ++try)); do
        "$root/build/tare" compare --run "${@:3}" --format json || (($? == 1))
    done | jq -sr --arg title "$1" '
        def median: sort | .[length / 2 | floor] * 1000 | round / 10;
        [.[].rows[] | select(.name == .benchmark)] as $times |
        map(select(.broken_budgets > 0 or any(.rows[]; .verdict == "slower" or .verdict == "failed"))) as $failed |
        "| \($title) | \($failed | length) of \(length) " +
        "| \($times | map(select(.verdict == "slower")) | length) of \($times | length) " +
        "| \($times | map(.change) | median)% " +
        "| \($times | map(.detectable) | median)% |"'
}

gate_trials() {
    echo '| Trial | Tries that failed the gate | Times called slower | Median change | Median could see |'
    echo '|---|--:|--:|--:|--:|'
    gate_trial 'A range +25%, on four models' 10 "${known}_bench_plus_"{0,25} --filter 'stamps/(deep_wide|lstm)' --no-instructions
    gate_trial 'A range +5%, on empty' 10 "${known}_bench_plus_"{0,5} --filter stamps/empty --no-instructions
    gate_trial 'An ordinary program, +2%' 10 "$known"_{base,plus_2} --filter '^plain/deep_wide$'
    gate_trial 'An ordinary program, +5%' 10 "$known"_{base,plus_5} --filter '^plain/deep_wide$'
    gate_trial 'An ordinary program, unchanged' 20 "$known"_{base,plus_0} --filter '^plain/deep_wide$'

    cp "$root/build/bench_profiler" "$scratch/"
    local copy=$scratch/commented
    check_out "$copy" "$(git -C "$root" rev-parse HEAD)"
    sed -i '1i // A comment.' "$copy/harness/benchmarks/ladder.cpp"
    build_copy "$copy" bench_profiler
    local gate=(--filter '^(ladder/tare/(empty|deep_wide)|(names/(literal|dynamic_24)|shapes/flat)/empty)/'
        --budgets "$root/results/budgets.json")
    gate_trial 'bench_profiler and its copy' 20 {"$root/build","$scratch"}/bench_profiler "${gate[@]}"
    gate_trial 'bench_profiler and a rebuild with a comment' 20 {"$root/build","$copy/build"}/bench_profiler "${gate[@]}"
}

# burst_trial TRIES BASE_PERCENT NEW_PERCENT CALLS SECONDS: one call in CALLS has a burst, after
# SECONDS of steady work. `step_ns` is what a step of that work takes here.
burst_trial() {
    local title="+$2% against +$3%, in 1 call of $4, every $5 s" began=$SECONDS
    echo "bursts: $title" >&2
    for ((try = 0; try < $1; ++try)); do
        KNOWN_STEPS=$(jq -n "$5 * 1e9 / $step_ns | round") "$root/build/tare" compare --run \
            "${known}_bursts_plus_"{"$2","$3"} --filter "^bursts/$4\$" --format json || (($? == 1))
    done >"$scratch/tries"
    jq -sr --arg title "$title" --argjson truth "$(($3 - $2))" --argjson took "$((SECONDS - began))" '
        [.[].rows[]] as $rows | [$rows[].change * 100] as $changes |
        "| \($title) | \($rows | map(select(.verdict == "slower")) | length) of \(length) " +
        "| \(if $truth > 0 then $changes | map(select(. / $truth - 1 | fabs <= 1 / 3)) | length else "" end) " +
        "| \($changes | min | round)% to \($changes | max | round)% | \($took / length | round) |"' "$scratch/tries"
}

burst_trials() {
    local step_ns percent
    step_ns=$(KNOWN_STEPS=10000000 "${known}_bursts_plus_0" --benchmark_filter='/100$' --benchmark_min_time=0.01 \
        --benchmark_repetitions=200 --benchmark_format=json 2>/dev/null |
        jq '[.benchmarks[] | select(.run_type == "iteration").real_time] | min / 1e5')
    echo '| Bursts | Called slower | Within a third of the truth | Changes | Seconds a try |'
    echo '|---|--:|--:|--:|--:|'
    for percent in 100 20; do
        burst_trial 10 0 "$percent" 100 0.5
        burst_trial 10 0 "$percent" 1000 0.3
        burst_trial 10 0 "$percent" 10000 0.5
    done
    burst_trial 20 100 100 1000 0.4

    echo 'bursts: a profiler that stalls' >&2
    printf '\n| Scenario | Within 20%% of 100 ns | Least and most, ns |\n|---|--:|--:|\n'
    for ((try = 0; try < 10; ++try)); do
        "${known}_stalls" --benchmark_filter='/(steady|stalling)/(empty|deep_wide|lstm)/' --benchmark_format=json
    done | jq -sr '[.[].benchmarks | group_by(.name | split("/")[2])[] | sort_by(.name) |
            {scenario: (.[0].name | split("/")[2]), added: (.[0].overhead_ns - .[1].overhead_ns)}] |
        group_by(.scenario)[] | .[0].scenario as $scenario | map(.added) |
        "| \($scenario) | \(map(select(. - 100 | fabs <= 20)) | length) of \(length) | \(min | round) to \(max | round) |"'
}

# command_trial TITLE PERCENT: hyperfine gets as many runs as fit into the time that tare took. It gives no
# verdict, so this takes the ratio that it prints, and Welch's test of its means at 5%.
command_trial() {
    local sides=("${known}_command_"{base,"plus_$2"}" $hundreds") began took
    echo "commands: $1" >&2
    for ((try = 0; try < 20; ++try)); do
        began=$EPOCHREALTIME
        "$root/build/tare" compare --exec "${sides[@]}" --format json >"$scratch/ours.json" || (($? == 1))
        took=$(jq -n "$EPOCHREALTIME - $began")
        hyperfine --shell none --warmup 1 --export-json "$scratch/theirs.json" "${sides[@]}" &>/dev/null \
            --runs "$(jq ".rows[0] | $took * 1e9 / (.base + .new) | ceil" "$scratch/ours.json")"
        jq -s --argjson took "$took" '.[0].rows[0] as $ours | .[1].results as [$base, $new] | ($new.mean / $base.mean) as $ratio |
            {took: $took, their_time: ($base.times + $new.times | add), slower: ($ours.verdict == "slower"), change: $ours.change,
             their_change: ($ratio - 1),
             printed: ($ratio - 1 > $ratio * hypot($base.stddev / $base.mean; $new.stddev / $new.mean)),
             tested: ($ratio > 1.01 and $new.mean - $base.mean > 1.97 * hypot($base.stddev; $new.stddev) / ($base.times | length | sqrt))}' \
            "$scratch"/{ours,theirs}.json
    done | jq -sr --arg title "$1" '
        def count(test): "\(map(select(test)) | length) of \(length)";
        def span(change): map(change * 1000 | round / 10) | "\(min)% to \(max)%";
        def mean(seconds): map(seconds) | add / length | round;
        "| \($title) | tare | \(count(.slower)) | \(span(.change)) | \(mean(.took)) |",
        "| \($title), by the ± that it prints | hyperfine | \(count(.printed)) | \(span(.their_change)) | \(mean(.their_time)) |",
        "| \($title), by a t-test | hyperfine | \(count(.tested)) | | |"'
}

command_trials() {
    local hundreds
    hyperfine --shell none --runs 50 --export-json "$scratch/theirs.json" "${known}_command_base 100" &>/dev/null
    hundreds=$(jq '100 * 0.05 / .results[0].min | round' "$scratch/theirs.json")
    printf '| Trial | Tool | Called slower | Changes | Seconds a try |\n|---|---|--:|--:|--:|\n'
    command_trial '+3%' 3
    command_trial Unchanged 0
}

cost_trial() {
    local rows='{"sampling": "growth/sampling/10m", "tracing": "growth/streaming/10m", "tracing_unordered": "ladder/tare_unordered/empty",
        "tracing_monotonic": "clock/option_monotonic/empty", "flight_recorder": "ladder/tare_flight_recorder/empty"}'
    # A row of the suite is over in a second, and so meets little of a machine whose speed changes.
    for ((run = 0; run < 10; ++run)); do
        "$root/build/bench_profiler" --benchmark_filter="$(jq -r '"^(\([.[]] | join("|")))/"' <<<"$rows")" \
            --benchmark_out="$scratch/suite-$run.json" >/dev/null
    done
    jq -s '[.[].benchmarks[]]' "$scratch"/suite-*.json >"$scratch/run.json"
    printf '| Variant | Row of the suite | ns by the suite | ns by tare cost | Ratio |\n|---|---|--:|--:|--:|\n'
    "$root/build/tare" cost --format json -- "${known}_ranges" | jq -r --argjson rows "$rows" --slurpfile run "$scratch/run.json" '
        .rows[] | ($rows[.variant] // empty) as $name |
        ($run[0] | map(select(.name == "\($name)/manual_time").overhead_ns) | add / length) as $suite |
        "| `\(.variant)` | `\($name)` | \($suite * 10 | round / 10) | \(.overhead_ns * 10 | round / 10) | \(.overhead_ns / $suite * 100 | round / 100) |"'
}

# compile_time TITLE HEADER BODY: the best of 15 runs.
compile_time() {
    local began
    printf '%s\nvoid work();\nvoid run() { %s work(); }\n' "${2:+#include <tare/$2>}" "$3" >"$scratch/one.cpp"
    for ((try = 0; try < 15; ++try)); do
        began=$(date +%s%N)
        "${CXX:-g++}" -std=c++20 -O2 -I"$root/profiler/include" -c "$scratch/one.cpp" -o "$scratch/one.o"
        echo $((($(date +%s%N) - began) / 1000000))
    done | sort -n | sed -n "1s/.*/| $1 | & |/p"
}

if [[ " $* " == *" compile "* ]]; then
    printf '| The file includes | ms |\n|---|--:|\n'
    compile_time 'Nothing, and has no range' '' ''
    compile_time tare.h tare.h 'TARE_SCOPE("run");'
    compile_time ranges.hpp ranges.hpp 'TARE_RANGE("run");'
    compile_time tare.hpp tare.hpp 'TARE_RANGE("run");'
fi
[[ " $* " != *" bursts "* ]] || burst_trials
[[ " $* " != *" commands "* ]] || command_trials
[[ " $* " != *" cost "* ]] || cost_trial
# shellcheck source=ci/calibrate_servers.sh
source "$root/ci/calibrate_servers.sh"
[[ " $* " != *" servers "* ]] || server_trials
# shellcheck source=ci/calibrate_report.sh
source "$root/ci/calibrate_report.sh"
[[ " $* " != *" report "* ]] || report_trials
[[ " $* " != *" history "* ]] || "${known}_nights"
[[ " $* " != *" gate "* ]] || gate_trials
if [[ " $* " == *" tables "* ]]; then
    agreement copies 20 "${known}_copies" '/(first|second|dearer)/'
    agreement clocks 10 "$root/build/bench_profiler" clock
fi
((${#loads[@]} > 0)) || exit 0

echo '| Trial | Other cores | Tries | tare: above zero | tare: slower | compare.py: above zero | compare.py: over 1% |'
echo '|---|---|--:|--:|--:|--:|--:|'
for load in "${loads[@]}"; do
    for ((core = 1; core < $(nproc); ++core)); do
        if [[ $load == busy ]]; then
            sha256sum /dev/zero &
            spinners+=($!)
        fi
    done
    trial 'Identical builds, 10 rows, 5 s' 20 builds "$known"_{base,plus_0} '^(plain|profiled)/' 10 5
    trial 'One process, no change, 1 s' 20 one_process plus_0
    trial 'One process, +1%, 1 s' 20 one_process plus_1
    for percent in 5 2 1; do
        trial "Two builds, +$percent%, 10 s" 10 builds "$known"_{base,"plus_$percent"} '^plain/deep_wide$' 1 10
    done
    kill "${spinners[@]}" 2>/dev/null || true
    spinners=()
done
