# shellcheck shell=bash disable=SC2154  # Its caller sets root and scratch.
# The part `report` of ci/calibrate.sh.

# seconds_and_kib COMMAND...: its wall time and its peak memory, as a JSON list.
seconds_and_kib() {
    /usr/bin/time --format '[%e, %M]' --output "$scratch/time.json" "$@" >/dev/null 2>"$scratch/errors" ||
        fail "$1 failed: $(cat "$scratch/errors")"
    cat "$scratch/time.json"
}

# report_trial TITLE SHAPE
report_trial() {
    local trace=$scratch/large.tare page=$scratch/report.html ranges summary report browser
    TARE_TRACE=$trace "$root/build/tests/large_program" "$2" 100000000
    summary=$(seconds_and_kib "$root/build/tare" summary "$trace")
    report=$(seconds_and_kib "$root/build/tare" report "$trace" -o "$page")
    browser=$(HOME=$scratch seconds_and_kib chromium --headless --no-sandbox --disable-gpu --disable-background-networking \
        --disable-component-update --host-resolver-rules='MAP * ~NOTFOUND' --window-size=1280,900 \
        --screenshot="$scratch/page.png" "file://$page")
    ranges=$(grep -o -m1 '[0-9][0-9,]* calls' "$page" | head -n1)
    jq -nr --arg title "$1" --arg ranges "${ranges% calls}" --argjson bytes "$(stat -c %s "$page")" --argjson summary "$summary" \
        --argjson report "$report" --argjson browser "$browser" '
        def tenths: . * 10 | round / 10;
        [$title, $ranges, ($bytes / 1e4 | round / 100), ($summary[0] | tenths), ($report[0] | tenths), ($report[0] / $summary[0] | tenths),
         ($summary[1] / 1024 | round), ($report[1] / 1024 | round), ($browser[0] | tenths)] | "| \(map(tostring) | join(" | ")) |"'
    rm "$trace"
}

report_trials() {
    need_packages "${test_packages[@]}" chromium time
    configure build -DTARE_TESTS=ON
    build build --target large_program tare_cli
    echo '| Trace | Ranges | Page, MB | Summary, s | Report, s | Ratio | Summary, MiB | Report, MiB | Chromium, s |'
    echo '|---|--:|--:|--:|--:|--:|--:|--:|--:|'
    report_trial 'Requests, with a counter' requests
    report_trial '100,000 names' names
    report_trial '1,000 threads' threads
    report_trial 'Recursion 10,000 deep' recursion
    report_trial 'Few call paths come twice' paths
}
