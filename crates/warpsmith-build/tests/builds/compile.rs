//! `Builder::compile`, on good crates and bad.

use std::fs;
use std::path::PathBuf;

use warpsmith_build::{Builder, Error};

use crate::fixture::{DEVICE, Fixture, assert_has, shared_target_dir, storing};

#[test]
fn a_cdylib_with_a_third_party_dependency_compiles() {
    let manifest = format!(
        "{DEVICE}fastrand = {{ version = '2', default-features = false }}
         [lib]
         crate-type = ['cdylib', 'rlib']"
    );
    let lib = storing("fastrand::Rng::with_seed(7).u32(..)");
    let folded = fastrand::Rng::with_seed(7).u32(..).cast_signed().to_string();
    assert_has(&Fixture::new("cdylib", &manifest, &lib).ptx(), &[".entry store", &folded]);
}

#[test]
fn a_dependency_may_declare_any_crate_type() {
    let manifest = format!("{DEVICE}helper.path = 'helper'\n[features]\nother = ['helper/other']");
    let fixture = Fixture::new("cdylib dependency", &manifest, &storing("helper::value()"));
    fixture.package(
        "helper",
        "helper",
        "[lib]\ncrate-type = ['cdylib', 'staticlib', 'rlib']\n[features]\nother = []",
        "#![no_std]\n#[inline(never)]
         pub fn value() -> u32 { if cfg!(feature = \"other\") { 787878 } else { 797979 } }",
    );
    assert_has(&fixture.ptx(), &["797979"]);
    assert_has(fixture.builder().features(["other"]).compile().unwrap().as_str(), &["787878"]);

    // The first build is still there, and is neither redone nor mistaken for the second.
    let source = fixture.0.join("helper/src/lib.rs");
    let written = fs::metadata(&source).unwrap().modified().unwrap();
    fs::write(&source, "not Rust").unwrap();
    fs::File::open(&source).unwrap().set_modified(written).unwrap();
    assert_has(&fixture.ptx(), &["797979"]);
}

#[test]
fn arch_and_features_each_get_their_own_ptx() {
    let manifest = format!("{DEVICE}[features]\nother = []");
    let lib = storing("if cfg!(feature = \"other\") { 222222 } else { 111111 }");
    let fixture = Fixture::new("settings", &manifest, &lib);
    let ptx = |builder: Builder| builder.compile().unwrap().as_str().to_owned();

    assert_has(&fixture.ptx(), &[".target sm_75", "111111"]);
    assert_has(&ptx(fixture.builder().features(["other"])), &[".target sm_75", "222222"]);
    assert_has(&ptx(fixture.builder().arch("sm_90")), &[".target sm_90", "111111"]);
    assert_has(&fixture.ptx(), &[".target sm_75", "111111"]);
}

#[test]
fn the_users_profiles_and_flags_change_nothing() {
    let lib = storing("if cfg!(any(debug_assertions, flagged)) { 222222 } else { *out + 111111 }");
    let fixture = Fixture::new("profiles", DEVICE, &lib);
    let plain = fixture.ptx();
    assert_has(&plain, &["111111"]);

    fixture.write(
        ".cargo/config.toml",
        "[build]
         rustflags = ['--cfg', 'flagged']
         rustc-wrapper = 'no-such-wrapper'
         rustc-workspace-wrapper = 'no-such-wrapper'
         target = 'wasm32-unknown-unknown'
         [profile.release]
         lto = true
         [profile.release.package.kernels]
         opt-level = 0
         debug = 2
         debug-assertions = true
         overflow-checks = true
         incremental = true",
    );
    // A profile is part of a crate's identity, which symbol names and paths in comments may show.
    let code = |ptx: &str| -> Vec<String> {
        ptx.lines().filter(|line| line.ends_with(';')).map(String::from).collect()
    };
    assert_eq!(code(&fixture.ptx()), code(&plain));
}

#[test]
fn workspaces_that_share_a_target_directory_are_not_mixed_up() {
    // Both are written first, so neither looks newer than the other's build.
    let first = Fixture::new("twin 1", DEVICE, &storing("111111"));
    let second = Fixture::new("twin 2", DEVICE, &storing("222222"));
    assert_has(&first.ptx(), &["111111"]);
    assert_has(&second.ptx(), &["222222"]);
}

#[test]
fn the_compiler_runs_again_only_after_a_change() {
    let fixture = Fixture::new("cache", DEVICE, &storing("343434"));
    assert_has(&fixture.ptx(), &["343434"]);

    let entry = crate::damage::cache_entry("343434");
    let modified = || fs::metadata(&entry).unwrap().modified().unwrap();
    let before = modified();
    assert_has(&fixture.ptx(), &["343434"]);
    assert_eq!(modified(), before);

    fixture.write("src/lib.rs", &storing("565656"));
    assert_has(&fixture.ptx(), &["565656"]);
}

#[test]
fn warnings_come_back_with_the_ptx_and_fail_clippy() {
    let fixture = Fixture::new("warning", DEVICE, &storing("{ let idle = 1; 2 }"));
    assert_has(fixture.builder().compile().unwrap().warnings(), &["unused variable: `idle`"]);

    let lib = "#![no_std]\n#[cfg(target_os = \"cuda\")]\npub fn one() -> u32 { return 1; }";
    let error = Fixture::new("clippy", "", lib).builder().clippy().unwrap_err();
    assert_has(&error.to_string(), &["unneeded `return` statement", "src/lib.rs:3"]);
}

#[test]
fn a_rust_error_has_rustcs_own_message_however_it_is_printed() {
    let fixture = Fixture::new("type error", "", "#![no_std]\npub fn one() -> u32 { 1.0 }");
    let error = fixture.builder().compile().unwrap_err();
    assert_has(&error.to_string(), &["error[E0308]: mismatched types", "--> src/lib.rs:2:23"]);
    assert_eq!(format!("{error:?}"), error.to_string());
}

#[test]
fn the_crate_that_needs_std_is_named() {
    let forgot = Fixture::new("std", "", "pub fn one() {}");
    assert_has(&forgot.error(), &["`kernels` needs it", "#![no_std]"]);

    let error =
        Fixture::new("std dependency", "[dependencies]\nfastrand = '2'", "#![no_std]").error();
    assert_has(
        &error,
        &["`fastrand` needs it", "default-features = false", "Cargo.toml:6", "kernels -> fastrand"],
    );
    assert!(!error.contains("rustup"), "{error}");
}

#[test]
fn only_a_library_is_a_kernel_crate() {
    let fixture = Fixture::new("no library", "", "");
    let refused = |dir: &str, why: &str| {
        let error = Builder::new(fixture.0.join(dir)).compile().unwrap_err();
        assert!(matches!(error, Error::NotAKernelCrate { .. }), "{error}");
        assert_has(&error.to_string(), &["builds no library", why]);
    };
    refused("absent", "No such file");
    refused("src", "not a folder with a Cargo.toml");
    refused("Cargo.toml", "not a folder with a Cargo.toml");

    fs::rename(fixture.0.join("src/lib.rs"), fixture.0.join("src/main.rs")).unwrap();
    refused(".", "`kernels` has no library");
    fixture.write("Cargo.toml", "[package");
    refused(".", "unclosed table");
    fixture.package("member", "member", "", "");
    fixture.write("Cargo.toml", "[workspace]\nmembers = ['member']");
    refused(".", "name a member's folder");
}

#[test]
fn bad_settings_are_named() {
    let fixture = Fixture::new("bad settings", "", "#![no_std]");
    let error = |builder: Builder| builder.compile().unwrap_err().to_string();
    assert_has(&error(fixture.builder().arch("ampere")), &["ampere", "sm_"]);
    assert_has(&error(fixture.builder().features(["absent"])), &["feature", "absent"]);
}

#[test]
fn an_edit_compiles_only_its_kernel_and_gives_the_ptx_of_a_fresh_build() {
    let source = |first: &str| {
        let kernel = |(name, body)| {
            format!("#[kernel]\npub fn {name}(a: &[u32], n: usize, out: Slot<u32>) {{ {body} }}\n")
        };
        let second = "assert!(n != 1, \"second {n}\"); out.set(a[n] + 505050)";
        let kernels = [("first", first), ("second", second)].map(kernel).concat();
        format!("#![no_std]\nuse warpsmith_device::*;\n{kernels}")
    };
    let fixture = Fixture::new("one edit", DEVICE, &source("out.set(a[n])"));
    fixture.ptx();
    let caches = fs::read_dir(shared_target_dir().join("ptx-cache")).unwrap();
    let files = caches.flat_map(|cache| fs::read_dir(cache.unwrap().path())).flatten();
    let holds = |file: &PathBuf| fs::read_to_string(file).is_ok_and(|it| it.contains(", 505050;"));
    let file = files.map(|file| file.unwrap().path()).find(holds).unwrap();
    let modified = || fs::metadata(&file).unwrap().modified().unwrap();
    let before = modified();

    // A new message, which changes the numbers of the other kernel's.
    let edited = source("assert!(n != 2, \"first\"); out.set(a[n] + 606060)");
    fixture.write("src/lib.rs", &edited);
    let ptx = fixture.ptx();
    assert_has(&ptx, &["606060", "505050"]);
    assert_eq!(modified(), before);

    // A damaged file is not believed.
    let cached = fs::read_to_string(&file).unwrap();
    fs::write(&file, &cached[..cached.len() - 100]).unwrap();
    fixture.write("src/lib.rs", &edited);
    assert_eq!(fixture.ptx(), ptx);
}

#[test]
fn a_table_and_global_assembly_come_once_however_many_entries_there_are() {
    let lib = "#![no_std]
#![feature(asm_experimental_arch)]
use warpsmith_device::*;
core::arch::global_asm!(\".global .u32 my_word = 5;\");
static TABLE: [u8; 3] = [71, 72, 73];
#[kernel] pub fn one(out: Disjoint<u8>) { for (i, out) in out { *out = TABLE[i % 3] } }
#[kernel(fma)] pub fn two(out: Disjoint<u8>) { for (i, out) in out { *out = TABLE[i / 2 % 3] } }";
    let ptx = Fixture::new("once", DEVICE, lib).ptx();
    assert_eq!([".entry ", "my_word", "{71, 72, 73}"].map(|it| ptx.matches(it).count()), [6, 1, 1]);
}
