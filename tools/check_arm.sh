#!/usr/bin/env bash
# Checks the golden vectors on LiteRT's aarch64 wheel, emulated on an x86 Debian 12 machine.
#
#   tools/check_arm.sh [MODEL]
#
# The first run unpacks an arm64 Python and the wheels under build/arm, and needs no root.
# $PYTHON names a Python that has kerakd. $QEMU names a qemu-aarch64 of version 10 or later (7.2
# crashes or computes wrongly); without it, micromamba fetches conda-forge's.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
arm=$root/build/arm
python=${PYTHON:-python}

if [[ -z ${QEMU:-} ]]; then
  QEMU=$arm/qemu/bin/qemu-execve-aarch64
  [[ -x $QEMU ]] || micromamba create -qy -p "$arm/qemu" -c conda-forge qemu-execve-aarch64=10
fi

if [[ ! -e $arm/ready ]]; then
  mkdir -p "$arm"/{lists,archives}/partial
  : > "$arm/status"
  # With its own lists and an empty status, apt fetches every dependency and installs nothing.
  apt=(apt-get -qq -oAPT::Architecture=arm64 -oAPT::Architectures=arm64 -oDebug::NoLocking=1
    -oDir::State::Lists="$arm/lists" -oDir::State::Status="$arm/status" -oDir::Cache="$arm")
  "${apt[@]}" update
  "${apt[@]}" install --download-only --no-install-recommends python3.11 libstdc++6
  for package in "$arm"/archives/*.deb; do dpkg -x "$package" "$arm/system"; done
  version=$("$python" -c 'from importlib.metadata import version; print(version("ai-edge-litert"))')
  "$python" -m pip install -q --upgrade --target "$arm/wheels" --only-binary=:all: --no-deps \
    --python-version 3.11 --platform manylinux_2_27_aarch64 --platform manylinux_2_28_aarch64 \
    "ai-edge-litert==$version" numpy
  touch "$arm/ready"
fi

"$QEMU" --version | sed -n 1p
"$root/tools/check_runtime.sh" "${1:-}" \
  "$QEMU" -cpu "${CPU:-neoverse-n1}" -L "$arm/system" -E PYTHONPATH="$arm/wheels" \
  "$arm/system/usr/bin/python3.11" -S
