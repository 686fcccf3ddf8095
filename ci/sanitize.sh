#!/usr/bin/env bash
# Runs the profiler's tests under AddressSanitizer with UBSan, and then under ThreadSanitizer.
set -euo pipefail
# shellcheck source=ci/setup.sh
source "$(dirname "$0")/setup.sh"

need_packages "${test_packages[@]}"
# GCC 12's sanitizers cannot lay out their memory under the address randomisation of new kernels.
fixed_addresses=(setarch --addr-no-randomize)
"${fixed_addresses[@]}" true 2>/dev/null || fixed_addresses=()
# ThreadSanitizer gives other threads time to race with an exit. Its whole second adds up in the tests
# that fork many children.
export TSAN_OPTIONS="atexit_sleep_ms=100 ${TSAN_OPTIONS-}"

for preset in address thread; do
    folder=build-$preset
    configure "$folder" --preset "$preset"
    build "$folder"
    # AddressSanitizer refuses to start after a preloaded library.
    env --unset LD_PRELOAD "${fixed_addresses[@]}" ctest --test-dir "$root/$folder" --parallel "$(nproc)" \
        --output-on-failure --no-tests=error
done
