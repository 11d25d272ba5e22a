#!/usr/bin/env bash
# Compiles the sources beside it with nvcc. With no argument, makes the PTX that the tests run.
# Given a folder, fills it with every kernel under many options, for `recorded record`.
set -euo pipefail
out=$(realpath "${1:-$(dirname "$0")}")
mkdir -p "$out"
cd "$(dirname "$0")"

# Without contraction, ptxas may not fuse what the PTX keeps apart.
compile() {
  local source=$1 name=$2
  shift 2
  nvcc -ptx -std=c++17 -fmad=false "$@" "$source.cu" -o - |
    sed -E '/^\s*(\/\/|$)/d; s|^(\s*\.file\s+[0-9]+\s+")[^"]*/|\1|' >"$out/$source-$name.ptx"
}

if (($# == 0)); then
  compile language sm_75 -arch=sm_75 -lineinfo
  compile groups sm_90 -arch=sm_90
  compile cub sm_80 -arch=sm_80
  compile math sm_90 -arch=sm_90
  exit
fi
for source in language groups cub math; do
  # Before sm_80, bf16 has no fused multiply-add.
  arch=$([[ $source == math ]] && echo sm_80 || echo sm_75)
  compile "$source" "all-$arch" -DEVERYTHING -arch="$arch" -lineinfo
  compile "$source" all-sm_90 -DEVERYTHING -arch=sm_90
  compile "$source" debug-sm_86 -arch=sm_86 -G
done
