#!/usr/bin/env bash
# Usage: ci/test.sh [ctest flags]
# Installs what is missing, builds optimised, and runs the tests. If CI is set, warnings are errors,
# and Chromium, Go, Open MPI and Python's headers are installed for the tests that use them.
set -euo pipefail
# shellcheck source=ci/setup.sh
source "$(dirname "$0")/setup.sh"

need_packages "${test_packages[@]}" ${CI:+chromium golang-go openmpi-bin python3-dev}
configure build -DCMAKE_BUILD_TYPE=Release -DTARE_BENCHMARKS=ON -DTARE_TESTS=ON -DTARE_WERROR="${CI:+ON}"
build build
ctest --test-dir "$root/build" --parallel "$(nproc)" --output-on-failure --no-tests=error "$@"
