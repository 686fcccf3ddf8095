#!/usr/bin/env bash
# Usage: ci/nightly.sh [bench_profiler flags]
# Builds, measures, adds to the history, writes the site and checks. Exits 1 for an open
# regression, a broken budget or a failed benchmark.
set -euo pipefail
# shellcheck source=ci/history.sh
source "$(dirname "$0")/history.sh"

prepare bench_profiler tare_cli
measured=0
measure "$root" "$@" || measured=$?
checked=0
conclude || checked=$?
exit $((measured > checked ? measured : checked))
