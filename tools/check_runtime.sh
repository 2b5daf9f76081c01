#!/usr/bin/env bash
# Checks a model's golden vectors on the runtime of another Python, with XNNPACK on and off.
#
#   tools/check_runtime.sh MODEL OTHER_PYTHON [ITS_ARGUMENTS...]
#
# An empty MODEL is the bundled one. $PYTHON names a Python that has kerakd.
set -euo pipefail
tools=$(cd "$(dirname "$0")" && pwd)
model=${1:-$tools/../kerakd/bundled/english.tflite}
shift
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

golden() { "${PYTHON:-python}" -m kerakd.golden --model="$model" "$@"; }
golden --output="$scratch/golden.json"
for kernels in xnnpack plain; do
  "$@" "$tools/run_golden.py" "$model" "$scratch/golden.json" $kernels > "$scratch/answers.json"
  printf '%s: ' $kernels
  golden --compare="$scratch/answers.json"
done
