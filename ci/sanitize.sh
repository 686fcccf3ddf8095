#!/usr/bin/env bash
# Runs the tests of the profiler and of the harness's readers under AddressSanitizer with UBSan, and then
# the profiler's tests that have threads under ThreadSanitizer.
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

# These only record or parse a great deal, on one thread.
large='Results.MoreValuesThanAnyRunHas*'
one_thread='Memory.TenMillion*:KeepingUp.PushesWithoutPops*:*Conformance.RandomPrograms*:FoldedStacks.*'
# The four formats of a stream differ only in the conversion at the exit, so one is enough for each mode.
one_thread+=$(printf ':*StreamInEvery.*/%s' 1 2 3 5 6 7 9 10 11 13 14 15)
declare -A left_out=([address]=$large [thread]=$one_thread)

for preset in address thread; do
    folder=build-$preset
    configure "$folder" --preset "$preset"
    build "$folder" --target sanitized_tests
    # AddressSanitizer refuses to start after a preloaded library.
    env --unset LD_PRELOAD GTEST_FILTER="-${left_out[$preset]}" "${fixed_addresses[@]}" \
        ctest --test-dir "$root/$folder" --parallel "$(nproc)" --output-on-failure --no-tests=error \
        --tests-regex '^((profiler|cuda|reader)_tests|Api)\.'
done
