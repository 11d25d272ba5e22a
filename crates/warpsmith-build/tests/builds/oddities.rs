//! Rare but valid input: odd names, odd folders, and what LLVM or rustc cannot do for a GPU.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use crate::fixture::{DEVICE, Fixture, assert_has};
use crate::quality::entry;

static PTX: LazyLock<String> = LazyLock::new(|| {
    let fixture = Fixture::new("odd names", DEVICE, include_str!("../kernels/odd_names.rs"));
    fixture.write("src/a\"b\\\"c.rs", "pub fn square(x: u64) -> u64 { assert!(x > 0); x * x }");
    fixture.ptx()
});

#[test]
fn odd_names_are_written_as_ptxas_reads_them() {
    assert_has(&PTX, &[".entry kernels__A7(", r#" "src/a\042b\134\042c.rs""#, ")+-12"]);
    let module = warpsmith_ptx::parse(&PTX).unwrap();
    assert!(module.files.iter().any(|(_, path)| path == "src/a\"b\\\"c.rs"));
    let names = module.functions.iter().map(|it| it.name);
    for name in names.chain(module.variables.iter().map(|it| it.name)) {
        assert!(!["WARP_SZ", "named_param_0", "named_param_1", "param0"].contains(&name), "{name}");
        assert!(!["GENERIC", "GLOBAL", "SMEM"].contains(&name), "{name}");
    }
}

#[test]
#[ignore = "needs ptxas"]
fn odd_names_pass_ptxas() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("odd.ptx"), &*PTX).unwrap();
    let run = Command::new("ptxas").args(["-arch=sm_75", "odd.ptx"]).current_dir(&folder).output();
    let run = run.unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
}

/// The error for a kernel that stores `value(x)`, where `items` is line 3 and defines that.
fn refusal(test: &str, features: &str, items: &str) -> String {
    let lib = format!(
        "#![no_std]\n#![feature({features})]\n{items}\n\
         #[warpsmith_device::kernel] pub fn k(x: u64, out: warpsmith_device::Slot<u64>) {{ out.set(value(x)) }}"
    );
    let fixture = Fixture::new(test, DEVICE, &lib);
    let error = fixture.error();
    let files = fs::read_dir(&fixture.0).unwrap().map(|file| file.unwrap().file_name());
    assert_eq!(files.filter(|name| name.to_string_lossy().contains("ice")).count(), 0);
    error
}

#[test]
fn an_over_aligned_argument_of_a_c_function_is_named() {
    let items = "#[repr(C, align(32))] struct Wide(u64); extern \"C\" fn first(it: Wide) -> u64 { it.0 } \
                 fn value(x: u64) -> u64 { first(Wide(x)) }";
    let error = refusal("over-aligned", "", items);
    assert_has(&error, &["`first` is `extern \"C\"`", "over 16 bytes", "src/lib.rs:3:"]);
    assert!(!error.contains("backtrace"), "{error}");
}

#[test]
fn f128_arithmetic_is_refused_at_its_line() {
    let items = "fn value(x: u64) -> u64 { (x as f128 * 1.5) as u64 }";
    assert_has(&refusal("quad", "f128", items), &["no `f128` arithmetic", "src/lib.rs:3:"]);
}

#[test]
fn a_tagged_function_pointer_in_a_static_is_refused_at_its_use() {
    let items = "struct Tagged(*const u8); unsafe impl Sync for Tagged {} fn step() {} \
                 static ALL: [Tagged; 2] = [Tagged(0 as _), Tagged((step as *const u8).wrapping_add(1))]; \
                 fn value(x: u64) -> u64 { ALL[x as usize % 2].0 as u64 }";
    assert_has(&refusal("tagged", "", items), &["`kernels::step` with an offset", "src/lib.rs:3:"]);
}

#[test]
fn when_llvm_aborts_the_error_has_its_reason_and_the_kernel() {
    let items = "#[thread_local] static LAST: core::cell::Cell<u64> = core::cell::Cell::new(0); \
                 fn value(x: u64) -> u64 { LAST.replace(x) }";
    assert_has(&refusal("abort", "thread_local", items), &["TLSAddress", "src/lib.rs:4:"]);
}

#[test]
fn the_device_crate_is_known_whatever_its_folder_is_called() {
    let lib = "#![no_std]
use warpsmith_device::{Float, Slot, kernel};
#[kernel(fast_math)] pub fn fast(x: f64, y: f64, out: Slot<f64>) { out.set(x.powf(y)) }
#[kernel] pub fn exact(x: f64, y: f64, out: Slot<f64>) { out.set(x.powf(y)) }
#[kernel(fma)] pub fn own(x: f64, out: Slot<f64>) { out.set(math::fused(x)) }
#[path = \"../warpsmith-device/src/math/mod.rs\"] mod math;";
    let fixture = Fixture::new("renamed", "[dependencies]\nwarpsmith-device.path = 'gpu'", lib);
    fixture
        .write("warpsmith-device/src/math/mod.rs", "pub fn fused(x: f64) -> f64 { x * x + 1.0 }");
    let crates = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let manifest = format!(
        "[dependencies]\nwarpsmith-abi.path = '{}'\nwarpsmith-macros.path = '{}'\n\
         bytemuck = {{ version = '1', features = ['min_const_generics'] }}\n\
         half = {{ version = '2', default-features = false, features = ['bytemuck'] }}",
        crates.join("warpsmith-abi").display(),
        crates.join("warpsmith-macros").display()
    );
    fixture.package("gpu", "warpsmith-device", &manifest, "");
    fs::remove_dir_all(fixture.0.join("gpu/src")).unwrap();
    std::os::unix::fs::symlink(crates.join("warpsmith-device/src"), fixture.0.join("gpu/src"))
        .unwrap();

    let ptx = fixture.ptx();
    let arithmetic = |kernel| {
        ["fma.rn.f64", "add.rn.f64", "sub.rn.f64", "mul.rn.f64"]
            .map(|it| entry(&ptx, kernel).matches(it).count())
    };
    assert_eq!(arithmetic("fast"), arithmetic("exact"));
    assert_eq!(arithmetic("own"), [1, 0, 0, 0]);
}

/// A crate whose only kernel runs `assembly`.
fn with_assembly(name: &str, assembly: &str) -> Fixture {
    let lib = format!(
        "#![no_std]\nuse warpsmith_device::*;\n\
         #[kernel] pub fn own() {{ unsafe {{ asm!({assembly:?}) }} }}"
    );
    Fixture::new(name, DEVICE, &lib)
}

#[test]
fn assembly_that_only_ptxas_understands_is_kept() {
    let code =
        "{{ .reg .b32 t; .global .u32 w = 2 * 2;\nadd.u32 t,\nt, (1 << 3) * 2; /* Mine. */ }}";
    let ptx = with_assembly("opaque assembly", code).ptx();
    assert_has(&ptx, &[".global .u32 w = 2 * 2;", "t, (1 << 3) * 2; /* Mine. */ }"]);
}

#[test]
fn assembly_that_leaves_a_brace_open_is_refused() {
    let error = with_assembly("open brace", "{{ .reg .b32 t;").error();
    assert_has(&error, &["braces", ".entry own", "`asm!`"]);
}
