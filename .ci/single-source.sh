#!/usr/bin/env bash
# Builds a project whose kernels are in its own crates, in each way that cargo has, and runs it. The project
# takes a library with a generic kernel from that library's archive.
#
# The argument is the path of sccache.
set -euo pipefail
sccache=${1:?give the path of sccache}
cd "$(dirname "$0")/.."

repository=$PWD
export CARGO_TARGET_DIR
CARGO_TARGET_DIR=$(realpath -m "${CARGO_TARGET_DIR:-target}/single-source")
scratch=$(mktemp -d -t 'warpsmith single.XXXXXX')
# The server listens on a socket in the scratch folder.
export SCCACHE_DIR=$scratch/cache SCCACHE_SERVER_UDS=$scratch/socket
trap '"$sccache" --stop-server >/dev/null 2>&1 || true; rm -rf "$scratch"' EXIT

cd tests/single-source/project/filters
cargo fmt --check
cargo package --quiet --no-verify --exclude-lockfile --allow-dirty
tar -xzf "$CARGO_TARGET_DIR/package/packaged-filters-0.1.0.crate" -C "$CARGO_TARGET_DIR" --touch

cd ../app
cargo fmt --check
# The versions that this workspace uses are already downloaded.
cp "$repository/Cargo.lock" .
archive=(--quiet --config "patch.crates-io.packaged-filters.path='$CARGO_TARGET_DIR/packaged-filters-0.1.0'")
expect() { grep --fixed-strings '[1.0, 2.0] [Range(8.0, 71.0)] 45'; }

for profile in dev release; do
  cargo run "${archive[@]}" --profile "$profile" | expect
  cargo test "${archive[@]}" --profile "$profile" --tests
  cargo run "${archive[@]}" --profile "$profile" --example greet | grep 'thread 0 has 0.5'
done
cargo bench "${archive[@]}" --bench launches | grep 'the last square is 998001'
python3 -c 'import ctypes, sys; assert ctypes.CDLL(sys.argv[1]).sum_of_multiples(3) == 135' \
  "$CARGO_TARGET_DIR/release/libapp.so"
cargo install "${archive[@]}" --locked --path . --root "$scratch"
"$scratch/bin/app" | expect

# The second build takes the archive's library, with its kernels, from sccache.
for _ in 1 2; do
  cargo clean "${archive[@]}" --release --package packaged-filters
  RUSTC_WRAPPER=$sccache cargo run "${archive[@]}" --release | expect
done
"$sccache" --show-stats | grep --extended-regexp 'Cache hits +[1-9]'

cargo clippy "${archive[@]}" --all-targets -- --deny warnings
cargo run "${archive[@]}" --release --config profile.release.lto=true | expect
