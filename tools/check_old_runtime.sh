#!/usr/bin/env bash
# Checks the golden vectors on tflite-runtime 2.14, which it first installs under build/.
#
#   tools/check_old_runtime.sh [MODEL]
#
# $PYTHON names a Python that has kerakd. It must be 3.11, the last that the old wheel supports.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
"$root/export/setup-tests.sh" old-runtime
# -S hides the installed packages, and with them the current LiteRT and NumPy.
"$root/tools/check_runtime.sh" "${1:-}" \
  env PYTHONPATH="$root/build/old-runtime" "${PYTHON:-python}" -S
