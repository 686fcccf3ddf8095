#!/usr/bin/env bash
# Usage: contestant.sh NAME ACTION FOLDER
# Runs an action of a contestant in FOLDER. The file beside this one that is named for the first word
# of NAME defines it. TARE_BUILD is the folder of the programs, and TARE_PEERS that of the packages.
# The actions are functions:
#   describe     Prints the version and the settings. Fails, with the reason, if it cannot run here.
#   more_passes  Prints which of the passes off, shapes, save and share it has too, a line for each.
#   record       Runs one pass. All that it starts has ended when it returns.
#   count        Prints how many ranges the profiler's own tools find in what it wrote.
#   self_times   Prints a line for each name: its self time in nanoseconds, and its slot or its text.
#   samples      After a share pass, prints how many samples it took.
# A profiler that has no such tools leaves out the last three, and its program gives what it can.
set -euo pipefail

# Each action has no network, and its processes, shared memory and sockets end with it.
if [[ ${4-} != isolated ]]; then
    exec unshare --map-root-user --net --ipc --mount --pid --fork --kill-child --mount-proc "$0" "$1" "$2" "$3" isolated
fi
mount -t tmpfs none /run
mount -t tmpfs none /dev/shm

more_passes() { :; }
count() { :; }
self_times() { :; }
samples() { :; }

# needs PROGRAM REASON
needs() {
    command -v "$1" >/dev/null || { echo "$2" >&2; exit 1; }
}

# at_most RANGES: shortens the pass, for a profiler or a reader that would need gigabytes or minutes for a whole one.
at_most() {
    ((TARE_PEER_RANGES <= $1)) || TARE_PEER_RANGES=$1
}

# package_version PACKAGE: of one from conda-forge.
package_version() {
    jq --raw-output .version "$TARE_PEERS/conda-meta/$1"-[0-9]*.json
}

name=$1
definition=$(dirname "$(realpath "$0")")/${name%%_*}.sh
cd "$3"
unset TARE_TRACE TARE_MODE TARE_CLOCK
if [[ ${TARE_PEER_PASS-} == *_one_core ]]; then
    TARE_PEER_PASS=${TARE_PEER_PASS%_one_core}
    taskset --cpu-list --pid "$(awk '{ print $39 }' /proc/self/stat)" $$ >/dev/null
fi
# shellcheck source=/dev/null
source "$definition"
"$2"
