#!/usr/bin/env bash
# Builds the wheel for conda-forge's Python 3.13, installs it in a new environment outside the checkout,
# and runs the package's tests there. Run ci/test.sh first, which tests it on the system's Python.
set -euo pipefail
# shellcheck source=ci/setup.sh
source "$(dirname "$0")/setup.sh"

make_scratch
python=$(newer_python)
build_wheel "$python" "$scratch"
"$python/bin/python" -m venv "$scratch/environment"
"$scratch/environment/bin/pip" install --quiet --no-index "$scratch"/tare-*.whl
test_python_package "$scratch/environment"
