#!/usr/bin/env bash
# Usage: ci/compare.sh [BASE_REF] [tare compare flags]
# Runs ci/gate.sh on tare itself, as pull-request.yml does.
set -euo pipefail
ci=$(cd "$(dirname "$0")" && pwd)

ref=
if [[ -n ${1-} && $1 != -* ]]; then
    ref=$1
    shift
fi
# shellcheck source=ci/own-gate.env
source "$ci/own-gate.env"
read -ra own_flags <<<"$flags"
# Later flags override these.
cd "$ci/.."
exec ci/gate.sh --base "$ref" --build "$build" --program "$program" --filter "$filter" \
    --budgets "$budgets" "${own_flags[@]}" "$@"
