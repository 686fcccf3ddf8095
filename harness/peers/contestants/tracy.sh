# shellcheck shell=bash disable=SC2154  # contestant.sh sets $name.
export TRACY_NO_SYS_TRACE=1
capture='no capture'
if [[ $name == tracy_attached ]]; then
    export TARE_TRACY_ATTACHED=1
    capture='a capture that discards the stream'
fi

describe() {
    needs "$TARE_BUILD/peer_tracy" "conda-forge's tracy-profiler-client is not installed"
    echo "Tracy $(package_version tracy-profiler-client), static zones, no system tracing, $capture"
}
more_passes() { [[ $name == tracy_attached ]] || echo off; }
record() { "$TARE_BUILD/peer_tracy"; }
