#!/usr/bin/env bash
# Runs the profiler's tests under AddressSanitizer with UBSan, and then under ThreadSanitizer.
set -euo pipefail
# shellcheck source=ci/setup.sh
source "$(dirname "$0")/setup.sh"

need_packages "${test_packages[@]}"
# GCC 12's sanitizers cannot lay out their memory under the address randomisation of new kernels.
fixed_addresses=(setarch --addr-no-randomize)
"${fixed_addresses[@]}" true 2>/dev/null || fixed_addresses=()

for sanitizers in address,undefined thread; do
    folder=build-${sanitizers%%,*}
    configure "$folder" -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG="-O1 -g1 -D_GLIBCXX_ASSERTIONS" \
        -DTARE_SANITIZE="$sanitizers" -DTARE_BENCHMARKS=OFF -DTARE_TESTS=ON
    build "$folder"
    "${fixed_addresses[@]}" ctest --test-dir "$root/$folder" --parallel "$(nproc)" \
        --output-on-failure --no-tests=error
done
