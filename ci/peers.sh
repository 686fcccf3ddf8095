#!/usr/bin/env bash
# Usage: ci/peers.sh [--leaderboard | --python] [FOLDER] [-- LEADERBOARD FLAGS]
# Installs the rival profilers and PyTorch, and measures tare beside them. The figures are kept in FOLDER,
# build/peers by default. It needs 8 GB of free memory. Each flag chooses one of its two parts:
#   --leaderboard  The leaderboard of native profilers.
#   --python       The tests that need PyTorch, the strategies in TorchScript, and the leaderboard for Python.
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=ci/setup.sh
source "$(dirname "$0")/setup.sh"
# shellcheck source=ci/peers_python.sh
source "$root/ci/peers_python.sh"

pytorch_version=2.14  # TorchScript is deprecated, and may go.
part=both
kept=$root/build/peers
while (($# > 0)); do
    case $1 in
        --leaderboard | --python) part=${1#--} ;;
        --) shift && break ;;
        -*) fail "there is no flag $1. Flags for the leaderboard go after --." ;;
        *) kept=$1 ;;
    esac
    shift
done
unshare -rnm --pid --fork --mount-proc true ||
    fail "the rivals may run only in namespaces of their own, and unshare is refused here."

TARE_PEERS=$(realpath --canonicalize-missing "${TARE_PEERS:-$root/build-peer-packages}")
export TARE_PEERS TARE_BUILD=$root/build
need_packages "${bench_packages[@]}" jq pkg-config
make_scratch
export TMPDIR=$scratch

# Installing lttng-tools would start a daemon for the whole system, so it is only unpacked.
unpack_lttng_tools() {
    (cd "$scratch" && apt-get download -qq lttng-tools && mkdir -p "$TARE_PEERS" && dpkg --extract lttng-tools_*.deb "$TARE_PEERS/lttng-tools") >&2
}

# A rival that cannot be had is listed with the reason, so none of these may end the script.
[[ -d $TARE_PEERS/conda-meta ]] || (conda_environment "$TARE_PEERS" tracy-profiler-client "libtorch=$pytorch_version.*=cpu_mkl*") || true
if command -v apt-get >/dev/null && [[ -z ${TARE_CONDA-} && $part != python ]]; then
    install_packages uftrace || true
    install_packages linux-perf || true
    install_packages libgoogle-perftools-dev google-perftools || true
    install_packages clang-19 libclang-rt-19-dev llvm-19 || true
    install_packages liblttng-ust-dev liblttng-ctl0 liblttng-ust-ctl5 libkmod2 libpopt0 babeltrace2 || true
    [[ -d $TARE_PEERS/lttng-tools ]] || unpack_lttng_tools || true
fi
configure build -DCMAKE_BUILD_TYPE=Release -DTARE_BENCHMARKS=ON -DTARE_PEERS="$TARE_PEERS"
build build --target peers

if [[ $part != python ]]; then
    "$TARE_BUILD/leaderboard" --format "${TARE_FORMAT:-text}" --chart "$kept/leaderboard.svg" --out "$kept/leaderboard.json" "$@"
fi
if [[ $part != leaderboard ]]; then
    [[ -e $TARE_BUILD/pytorch_outputs ]] || fail "libtorch $pytorch_version could not be installed."
    "$TARE_BUILD/pytorch_outputs" >&2
    measure_python_and_pytorch
fi
