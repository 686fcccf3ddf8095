# shellcheck shell=bash disable=SC2154,SC2016  # Its caller sets root and scratch, and its backquotes are Markdown.
# The part `servers` of ci/calibrate.sh. Each function prints one table.

# suite_rows RUNS FLAG...: the rows of that many runs of the suite, as one JSON list.
suite_rows() {
    local run
    for ((run = 0; run < $1; ++run)); do
        "$root/build/bench_profiler" "${@:2}" --benchmark_out="$scratch/suite.json" >/dev/null
        jq '.benchmarks[] | .name |= split("/")' "$scratch/suite.json"
    done | jq -s .
}

# The jq function that gives the mean of a counter over some rows.
mean='def mean(counter): map(counter) | add / length;'

cost_of_readings() {
    printf '| Scenario | µs an iteration, without readings | Added by the readings, %% |\n|---|--:|--:|\n'
    suite_rows 4 --benchmark_filter='^ladder/tare(_without_usage)?/' --benchmark_min_time=0.75 | jq -r "$mean"'
        def time(variant): map(select(.name[1] == variant)) | mean(.baseline_ns + .overhead_ns * .ranges);
        group_by(.name[2])[] |
        "| `\(.[0].name[2])` | \(time("tare_without_usage") / 10 | round / 100) | \((time("tare") / time("tare_without_usage") - 1) * 1000 | round / 10) |"'
}

accuracy_with_readings() {
    local reads
    printf '| Workload | %% misattributed, without readings | With readings |\n|---|--:|--:|\n'
    for reads in 0 1 1 0 0 1; do
        TARE_THREAD_USAGE=$reads suite_rows 1 --benchmark_filter='^accuracy/tare/' | jq --argjson reads $reads '.[] | .reads = $reads'
    done | jq -rs "$mean"'
        def score(reads): map(select(.reads == reads)) | mean(.misattributed_pct) * 10 | round / 10;
        group_by(.name[2])[] | "| `\(.[0].name[2])` | \(score(0)) | \(score(1)) |"'
}

cost_of_modes() {
    printf '| Row | ns a range | In other threads | Bytes a range |\n|---|--:|--:|--:|\n'
    suite_rows 5 --benchmark_filter='^(ladder/tare_off/empty|growth/(paused|streaming|keep_slow|functions|sampling|sampling_one_core)/10m)/' | jq -r "$mean"'
        group_by(.name)[] |
        "| `\(.[0].name[:3] | join("/"))` | \(mean(.overhead_ns) * 10 | round / 10) | \(mean(.background_ns) * 10 | round / 10) | \(mean(.bytes_per_range) * 100 | round / 100) |"'
}

# slow_requests TITLE END [LAUNCHER...]: a million requests of 100 ranges, of which every 50,000th is slow.
slow_requests() {
    local trace=$scratch/slow.tare whole calls
    rm -f "$trace"
    (TARE_TRACE=$trace TARE_KEEP_SLOW=request:20ms "${@:3}" "$root/build/tests/server_program" requests 1000000 "$2" || true) 2>/dev/null
    calls=$("$root/build/tare" summary "$trace" --format json | jq .calls)
    whole=$("$root/build/tare" slowest "$trace" request --limit 0 --format json |
        jq '[.rows[] | select((.id | tonumber) % 50000 == 49999 and ([.children[].calls] | add) == 99)] | length')
    echo "| $1 | $calls | $whole | $(($(stat -c %s "$trace") / 1000)) |"
}

size_of_slow_requests() {
    printf '| The server | Calls in the summary | Slow requests that are whole | kB |\n|---|--:|--:|--:|\n'
    slow_requests Exits return
    slow_requests 'Gets `kill -9`' kill
    slow_requests 'Gets `kill -9`, and has one core' kill taskset -c 0
}

# The two profiles are of separate runs of the manual's script, made five times as long.
functions_beside_perf() {
    local lua=("$root/build/tests/profile_lua" "$scratch/orders.lua")
    sed -n '/^```lua/,/^```$/{/```/d;s/10000/50000/;p}' "$root/profiler/c/README.md" >"${lua[1]}"
    "$root/build/tare" record --functions -o "$scratch/lua.tare" -- "${lua[@]}"
    TARE_TRACE=$scratch/plain.tare perf record --quiet --no-buildid-cache -e cpu-clock -o "$scratch/perf.data" "${lua[@]}"
    printf '| Function | %% by tare | %% by `perf report` |\n|---|--:|--:|\n'
    perf report -i "$scratch/perf.data" --comms profile_lua --percentage relative --sort dso,sym --show-nr-samples -t '|' 2>/dev/null |
        jq -Rs '[split("\n")[] | select(test("^[^#]")) | split("|") | map(gsub("^ +| +$"; "")) |
            {function: (if .[3][4:6] == "0x" then "[\(.[2])]" else .[3][4:] end), samples: (.[1] | tonumber)}]' >"$scratch/perf.json"
    "$root/build/tare" summary "$scratch/lua.tare" --group-by function --format json | jq -r --slurpfile perf "$scratch/perf.json" '
        def share(name; counter): (map(select(.function == name) | counter) | add // 0) / (map(counter) | add) * 1000 | round / 10;
        .rows as $ours | [$ours[].function] | unique |
        map(. as $name | [$name, ($ours | share($name; .self_ns)), ($perf[0] | share($name; .samples))]) |
        sort_by(-.[1])[:8][] | "| `\(.[0])` | \(.[1]) | \(.[2]) |"'
}

server_trials() {
    local table
    need_packages "${test_packages[@]}" linux-perf
    configure build -DTARE_TESTS=ON
    build build --target server_program profile_lua
    for table in cost_of_readings accuracy_with_readings cost_of_modes size_of_slow_requests functions_beside_perf; do
        $table
        echo
    done
}
