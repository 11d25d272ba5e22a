#!/usr/bin/env bash
# Builds and runs a project that uses warpsmith-ops as a distribution would: from read-only vendored
# sources, with `--frozen` and an empty cargo home. Then it builds the project without the emulator.
#
# Cargo rebuilds a crate whose source has moved, so this shares only the GPU sysroot with the
# workspace. To save time nothing is optimised, and the two builds share their dependencies.
set -euo pipefail
cd "$(dirname "$0")/.."

scratch=$(mktemp -d -t 'warpsmith vendored.XXXXXX')
trap 'chmod -R u+w "$scratch"; rm -rf "$scratch"' EXIT
export CARGO_TARGET_DIR=$scratch/target CARGO_INCREMENTAL=0 CARGO_PROFILE_DEV_DEBUG=false

cargo package --quiet --package 'warpsmith*' --no-verify --exclude-lockfile --allow-dirty
mkdir -p "$scratch"/project/{.cargo,src}
cp Cargo.lock rust-toolchain.toml "$scratch/project"
cd "$scratch/project"

cat >Cargo.toml <<'END'
[package]
name = "app"
edition = "2024"

[features]
emulator = ["warpsmith-ops/emulator"]

[dependencies]
warpsmith = { version = "0.1", default-features = false }
warpsmith-ops = { version = "0.1", default-features = false }
END
cat >src/main.rs <<'END'
fn main() -> warpsmith_ops::Result<()> {
    let device = warpsmith::Device::auto().inspect_err(|error| println!("{error}"))?;
    let (ops, stream) = (warpsmith_ops::Ops::new(&device)?, device.default_stream());
    let (a, b) = (device.upload(&[1.0, 2.0])?, device.upload(&[3.0, 4.0])?);
    let mut c = device.zeros(4)?;
    ops.matmul(stream, a.view([2, 1])?, b.view([1, 2])?, c.view_mut([2, 2])?)?;
    println!("{:?}", c.to_vec()?);
    Ok(())
}
END

# No registry has Warpsmith's crates, so patches stand in for them while cargo vendors the others.
patches=()
for archive in ../target/package/*.crate; do tar -xzf "$archive" -C ..; done
for crate in ../warpsmith*; do
  name=${crate#../}
  patches+=(--config "patch.crates-io.${name%-*}.path='$crate'")
  echo '{"files":{}}' >"$crate/.cargo-checksum.json"
done
cargo vendor --quiet "${patches[@]}"
mv ../warpsmith* vendor
printf '%s\n' "source.crates-io.replace-with = 'vendor'" "source.vendor.directory = 'vendor'" >.cargo/config.toml

export CARGO_HOME=$scratch/home
cargo generate-lockfile --quiet --offline
chmod -R a-w .
# Root can write to a read-only file, so the script also looks for changes.
list_files() { find . -printf '%p %s %T@\n' | sort; }
list_files >../before

WARPSMITH_DEVICE=emu cargo run --quiet --frozen --features emulator | grep --fixed-strings '[3.0, 4.0, 6.0, 8.0]'

# This build is also made as docs.rs would make it, with no cache that it could write to.
DOCS_RS=1 XDG_CACHE_HOME=/dev/null cargo build --quiet --frozen
if cargo tree --frozen --prefix none | grep --extended-regexp '^(warpsmith-emu|rayon) '; then
  echo 'error: the build without the emulator still has its crates' >&2
  exit 1
fi
# It fails with `auto` too, where there is no GPU.
for device in emu auto; do
  said=$(WARPSMITH_DEVICE=$device CUDA_VISIBLE_DEVICES='' ../target/debug/app 2>/dev/null) && exit 1
  grep 'built without the emulator' <<<"$said"
done

list_files | diff ../before -
