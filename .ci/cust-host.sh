#!/usr/bin/env bash
# Runs examples/cust-host on the emulator's libcuda, with every check on, and lints it. It uses the
# command and the library that `cargo xtask test` has built.
set -euo pipefail
cd "$(dirname "$0")/.."

export CARGO_TARGET_DIR
CARGO_TARGET_DIR=$(realpath -m "${CARGO_TARGET_DIR:-target}")
libcuda=$(.ci/libcuda.sh)
run=("$CARGO_TARGET_DIR/debug/cargo-warpsmith" run --libcuda="$libcuda")

cd examples/cust-host
cargo fmt --check --package cust-host --package cust-host-kernels
# As cargo's wrapper, clippy lints while it builds, and so cust is not compiled a second time.
RUSTC_WORKSPACE_WRAPPER=clippy-driver CLIPPY_ARGS=-Dwarnings "${run[@]}" --locked --quiet
