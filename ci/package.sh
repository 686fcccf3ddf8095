#!/usr/bin/env bash
# Builds, and makes a .deb and a tarball in build/.
set -euo pipefail
# shellcheck source=ci/setup.sh
source "$(dirname "$0")/setup.sh"

need_packages "${bench_packages[@]}" dpkg-dev file
configure build -DCMAKE_BUILD_TYPE=Release -DTARE_BENCHMARKS=ON
build build --target package
