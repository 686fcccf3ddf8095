#!/usr/bin/env bash
# Usage: ci/peers.sh [FOLDER]
# Installs Tracy and libtorch from conda-forge, measures each beside tare three times, and prints one
# table. The runs are kept in FOLDER, build/peers by default. It needs 8 GB of free memory.
set -euo pipefail
# shellcheck source=ci/setup.sh
source "$(dirname "$0")/setup.sh"

runs=${1:-$root/build/peers}
packages=${TARE_PEERS:-$root/build-peer-packages}
unshare -rn true || fail "Tracy may run only in a network namespace of its own, and unshare -rn is refused here."

need_packages "${bench_packages[@]}"
[[ -e $packages/lib/libtorch_cpu.so ]] || conda_environment "$packages" tracy-profiler-client 'libtorch=*=cpu_mkl*'
configure build -DCMAKE_BUILD_TYPE=Release -DTARE_BENCHMARKS=ON -DTARE_PEERS="$packages"
build build --target peers

"$root/build/pytorch_outputs" >&2
mkdir -p "$runs"
for round in 1 2 3; do
    for peer in tracy pytorch; do
        TRACY_NO_SYS_TRACE=1 KINETO_LOG_LEVEL=6 unshare -rn "$root/build/peer_$peer" \
            --benchmark_out="$runs/$peer-$round.json" >&2
    done
done
"$root/build/peers_table" "${TARE_FORMAT:-text}" "$runs"/{pytorch,tracy}-[123].json
