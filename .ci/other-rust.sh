#!/usr/bin/env bash
# Runs the conformance and differential suites on kernels that another release of Rust has built.
#
# The argument is a conda-forge prefix that holds `rust` and `rust-src`. The host's side keeps its own
# toolchain, so after the workspace's tests, and with their environment, only the kernels and the two
# suites are built again. With `--package` in place of `--workspace`, their dependencies would be too.
set -euo pipefail
WARPSMITH_TOOLCHAIN=$(realpath "${1:?give the folder in which Rust is installed}")
export WARPSMITH_TOOLCHAIN
cd "$(dirname "$0")/.."

cargo test --workspace --locked --test suite --test cases

# The suites prove nothing unless that rustc has built their kernels. Each library names its rustc.
version=$("$WARPSMITH_TOOLCHAIN/bin/rustc" --version)
for crate in test_kernels differential_kernels; do
  find "${CARGO_TARGET_DIR:-target}/warpsmith/nvptx64-nvidia-cuda" -name "lib$crate-*.rmeta" -print0 |
    xargs -0 grep --files-with-matches --fixed-strings "$version"
done
