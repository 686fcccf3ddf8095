# shellcheck shell=bash
# This is its highest rate. Its usual timer counts CPU time, and fires no more often than the kernel ticks.
settings=(CPUPROFILE_FREQUENCY=4000 CPUPROFILE_REALTIME=1)

describe() {
    needs "$TARE_BUILD/peer_gperftools" "libgoogle-perftools-dev is not installed"
    needs google-pprof "google-perftools is not installed"
    echo "gperftools $(pkg-config --modversion libprofiler), ${settings[*]}"
}
more_passes() { echo share; }
record() { env "${settings[@]}" "$TARE_BUILD/peer_gperftools"; }
stacks() { google-pprof --collapsed "$TARE_BUILD/peer_gperftools" profile; }
samples() { stacks | awk '{ sum += $NF } END { print sum + 0 }'; }
self_times() { stacks | awk 'match($0, /range_in_slot<[0-9]+/) { print $NF, substr($0, RSTART + 14, RLENGTH - 14) }'; }
