#!/usr/bin/env bash
# Prints the path of the emulator's libcuda.so that the workspace's tests built last. Its folder
# depends on the layout of cargo's build folder.
set -euo pipefail
cd "$(dirname "$0")/.."
shopt -s nullglob

built=${CARGO_TARGET_DIR:-target}/debug
newest=''
for file in "$built"/{deps,build/warpsmith-libcuda/*/out}/libcuda.so; do
  if [[ -f $file && $file -nt $newest ]]; then newest=$file; fi
done
realpath "${newest:?there is no libcuda.so; run the tests of the workspace first}"
