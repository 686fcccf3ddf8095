#!/usr/bin/env bash
# Usage: ci/compare.sh [BASE_REF] [tare compare flags]
# Runs ci/gate.sh on tare itself, as pull-request.yml does.
set -euo pipefail
# shellcheck source=ci/setup.sh
source "$(dirname "$0")/setup.sh"

ref=
if [[ -n ${1-} && $1 != -* ]]; then
    ref=$1
    shift
fi
# shellcheck source=ci/own-gate.env
source "$root/ci/own-gate.env"
read -ra own_flags <<<"$flags"
need_packages "${bench_packages[@]}" ccache valgrind
# Later flags override these.
exec "$root/ci/gate.sh" --project "$root" --base "$ref" --build "$build" --program "$program" --filter "$filter" \
    --budgets "$root/$budgets" "${own_flags[@]}" "$@"
