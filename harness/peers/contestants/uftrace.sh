# shellcheck shell=bash
settings=(--no-libcall --no-event --buffer=1M)

describe() {
    needs uftrace "uftrace is not installed"
    echo "$(uftrace --version | cut -d ' ' -f 1,2), -pg, ${settings[*]}"
}
record() {
    at_most 5000000
    uftrace record "${settings[@]}" "$TARE_BUILD/peer_uftrace"
}
report() { uftrace report --no-pager --demangle=full --output-fields=self,call | grep range_in_slot; }
count() { report | awk '{ sum += $3 } END { print sum + 0 }'; }
self_times() {
    report | awk 'BEGIN { unit["us"] = 1e3; unit["ms"] = 1e6; unit["s"] = 1e9 }
        match($0, /range_in_slot<[0-9]+/) { print $1 * unit[$2], substr($0, RSTART + 14, RLENGTH - 14) }'
}
