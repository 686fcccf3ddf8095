# shellcheck shell=bash disable=SC2154  # contestant.sh sets $name.
# Both modes leave out calls under 5 µs unless they are told not to.
if [[ $name == xray_basic ]]; then
    mode=xray-basic settings='func_duration_threshold_us=0:thread_buffer_size=32768' most_ranges=2000000
else
    # Buffers enough for every range of a pass.
    mode=xray-fdr settings='func_duration_threshold_us=0:buffer_size=1048576:buffer_max=100' most_ranges=5000000
fi

describe() {
    needs "$TARE_BUILD/peer_xray" "clang-19 and libclang-rt-19-dev are not installed"
    needs llvm-xray-19 "llvm-19 is not installed"
    echo "LLVM $(clang++-19 -dumpversion), $mode, $settings"
}

# XRay reads the TSC only if sysfs gives its rate, which most virtual machines do not. Its fallback is
# slower, so this namespace gets the file. Only shares of time are used, so any rate will do.
offer_tsc_rate() {
    local cpu=/sys/devices/system/cpu/cpu0
    [[ -e $cpu/tsc_freq_khz || -e $cpu/cpufreq/cpuinfo_max_freq ]] ||
        { mount -t tmpfs none $cpu && echo 1000000 >$cpu/tsc_freq_khz; }
}

record() {
    at_most $most_ranges
    offer_tsc_rate
    XRAY_OPTIONS="xray_mode=$mode xray_logfile_base=log." XRAY_BASIC_OPTIONS=$settings XRAY_FDR_OPTIONS=$settings "$TARE_BUILD/peer_xray"
}

# stacks count|time: a line for each stack, which ends with that figure. `llvm-xray account` would
# refuse the flight recorder's log, whose buffers the loader puts out of order.
stacks() {
    llvm-xray-19 stack log.* --instr_map="$TARE_BUILD/peer_xray" --all-stacks --stack-format=flame --aggregation-type="$1"
}
count() { stacks count | awk '{ sum += $NF } END { print sum + 0 }'; }
self_times() { stacks time | awk 'match($0, /range_in_slot<[0-9]+/) { print $NF, substr($0, RSTART + 14, RLENGTH - 14) }'; }
