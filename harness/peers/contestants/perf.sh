# shellcheck shell=bash
# The rate is that of tare's sampler in its first second.
settings=(--event cpu-clock:u --freq 10000 --strict-freq --call-graph fp --user-callchains --no-buildid --no-bpf-event)

describe() {
    needs perf "linux-perf is not installed"
    perf record --quiet "${settings[@]}" true || { echo "this system does not let perf sample" >&2; exit 1; }
    echo "$(perf --version | sed 's/ version//'), record ${settings[*]}"
}
more_passes() { echo share; }
record() {
    mkfifo control answers
    perf record --quiet "${settings[@]}" --control fifo:control,answers "$TARE_BUILD/peer_perf"
}
samples() { perf script --fields period | grep -c . || true; }
self_times() {
    perf script --fields ip,sym | awk -v RS= 'match($0, /range_in_slot<[0-9]+/) { ++sums[substr($0, RSTART + 14, RLENGTH - 14)] }
        END { for (slot in sums) print sums[slot], slot }'
}
