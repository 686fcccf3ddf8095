# shellcheck shell=bash disable=SC2154  # contestant.sh sets $name.
case $name in
    tare_streaming) settings=(TARE_TRACE=run.tare) ;;
    tare_tsc_memory) settings=(TARE_CLOCK=tsc) ;;
    tare_tsc_streaming) settings=(TARE_TRACE=run.tare TARE_CLOCK=tsc) ;;
    tare_sampling) settings=(TARE_TRACE=run.tare TARE_MODE=sample) ;;
    *) settings=() ;;
esac

kept_as() { [[ ${settings[*]} == *TARE_TRACE* ]] || echo "${settings[*]:+, }a tare::Recording, saved as .tare afterwards"; }
describe() { echo "$("$TARE_BUILD/tare" --version), ${settings[*]}$(kept_as)"; }
more_passes() {
    [[ $name != *_memory ]] || printf '%s\n' off shapes save
    [[ $name != *_sampling ]] || echo share
}
# A recording for TARE_TRACE cannot be switched off between turns, so the share pass makes its own.
[[ ${TARE_PEER_PASS-} != share ]] || settings=()
samples() { cat samples; }
record() { env "${settings[@]}" "$TARE_BUILD/peer_tare"; }
summary() { "$TARE_BUILD/tare" summary run.tare --format json; }
count() { summary | jq '.calls - .unfinished_ranges'; }
self_times() { summary | jq --raw-output '.rows[] | "\(.self_ns) \(.name)"'; }
