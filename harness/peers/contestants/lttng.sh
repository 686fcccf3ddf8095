# shellcheck shell=bash
# ci/peers.sh unpacks lttng-tools, because installing it would start a daemon for the whole system.
tools=$TARE_PEERS/lttng-tools
export PATH=$tools/usr/bin:$PATH LTTNG_HOME=$PWD
settings=(--subbuf-size=4M --num-subbuf=8)

describe() {
    needs "$TARE_BUILD/peer_lttng" "liblttng-ust-dev is not installed"
    needs lttng-sessiond "lttng-tools is not installed"
    needs babeltrace2 "babeltrace2 is not installed"
    echo "LTTng-UST $(pkg-config --modversion lttng-ust), a tracepoint at each end, ${settings[*]}"
}

record() {
    at_most 5000000
    local consumer=("$tools"/usr/lib/*/lttng/libexec/lttng-consumerd)
    [[ ! -e ${consumer[0]} ]] || export LTTNG_CONSUMERD64_BIN=${consumer[0]}
    lttng-sessiond --no-kernel --quiet --load "$PWD" &
    local daemon=$!
    until lttng --no-sessiond list 2>/dev/null; do
        kill -0 $daemon
        sleep 0.05
    done
    lttng create pass --output "$PWD/trace"
    lttng enable-channel --userspace "${settings[@]}" ranges
    lttng enable-event --userspace --channel ranges 'range:*'
    lttng start
    "$TARE_BUILD/peer_lttng"
    lttng destroy
    kill $daemon
    wait $daemon
}

count() { babeltrace2 trace --component=sink.utils.counter --params=step=+0 | awk '/Event messages?$/ { print int($1 / 2) }'; }
self_times() {
    babeltrace2 trace --clock-cycles --no-delta | awk '{ time = substr($1, 8, 14) }
        /range:begin/ { began = time; slot = $(NF - 1) } /range:end/ { sums[slot] += time - began }
        END { for (slot in sums) print sums[slot], slot }'
}
