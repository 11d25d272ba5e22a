//! Each module declares the PTX version that it needs, and appears in the IR and the report.

use std::sync::LazyLock;

use warpsmith_manifest::Manifest;

use crate::fixture::{DEVICE, Fixture, assert_has};

/// Kernels for four architectures. All can panic, so each module defines the same helpers.
static FIXTURE: LazyLock<Fixture> = LazyLock::new(|| {
    let kernel = |(name, arch, code): (&str, &str, &str)| {
        format!(
            "#[kernel{arch}] pub fn {name}(a: &[u32], n: usize, out: Slot<u32>) {{
                 unsafe {{ asm!(\"{{{{ .reg .b16 h; .reg .b32 r; {code} }}}}\") }}
                 out.set(a[n])
             }}\n"
        )
    };
    let fp8 = "cvt.rn.satfinite.e4m3x2.f32 h, r, r;";
    let mma = "mma.sync.aligned.m16n8k32.row.col.f32.e4m3.e4m3.f32 \
               {{r, r, r, r}}, {{r, r, r, r}}, {{r, r}}, {{r, r, r, r}};";
    let kernels = [
        ("plain", "", "mov.b32 r, 0; /* st.async.b32 */"),
        ("convert", "(arch = \"sm_89\")", fp8),
        // The kernel that needs the most is neither the first nor the last of its module.
        ("a_first", "(arch = \"sm_90\")", fp8),
        ("multiply", "(arch = \"sm_90\")", mma),
        ("z_last", "(arch = \"sm_90\")", "mov.u32 r, %aggr_smem_size;"),
        ("hopper", "(arch = \"sm_90a\")", fp8),
    ];
    let lib = format!("#![no_std]\nuse warpsmith_device::*;\n{}", kernels.map(kernel).concat());
    Fixture::new("versions", DEVICE, &lib)
});

#[test]
fn each_module_declares_the_least_version_that_it_can() {
    let ptx = FIXTURE.ptx();
    let carried = Manifest::from_ptx(&ptx).unwrap().unwrap().carried;
    let modules: String = carried.iter().map(|module| module.unpack(&ptx)).collect();
    assert_has(&ptx, &["\n.version 8.0\n.target sm_75\n"]);
    for (version, target) in [("8.1", "sm_89"), ("8.4", "sm_90"), ("8.0", "sm_90a")] {
        assert_has(&modules, &[&format!("\n.version {version}\n.target {target}\n")]);
    }
}

#[test]
fn global_assembly_counts_too() {
    let lib = "#![no_std]\n#![feature(asm_experimental_arch)]
        core::arch::global_asm!(\".func mine() {{ .reg .b32 r; mov.u32 r, %aggr_smem_size; }}\");
        #[warpsmith_device::kernel] pub fn idle() {}";
    let fixture = Fixture::new("global version", DEVICE, lib);
    assert_has(fixture.builder().arch("sm_90").compile().unwrap().as_str(), &[".version 8.1\n"]);
    assert_has(&fixture.error(), &["sm_75 has no `%aggr_smem_size`, which `global_asm!`", "sm_90"]);
}

#[test]
fn the_ir_of_all_architectures_is_one_valid_module() {
    let ir = FIXTURE.builder().llvm_ir().unwrap();
    assert_has(
        &ir,
        &["@plain(", "@convert(", "@multiply(", "@hopper(", "`hopper` is compiled for"],
    );
    // LLVM refuses a text that defines a symbol, an attribute group or a metadata node twice.
    let defined = ir.lines().filter_map(|line| match line.split_once(" = ") {
        _ if line.starts_with("define ") => line.split_once('@')?.1.split('(').next(),
        Some((name, _)) if name.starts_with(['@', '!']) || name.starts_with("attributes #") => {
            Some(name)
        }
        _ => None,
    });
    let mut seen = std::collections::HashSet::new();
    assert_eq!(defined.into_iter().find(|name| !seen.insert(*name)), None);
}

#[test]
#[ignore = "needs ptxas"]
fn ptxas_accepts_every_module_and_reports_its_registers() {
    let report = FIXTURE.builder().report().unwrap();
    for (kernel, target) in
        [("plain", "sm_75"), ("convert", "sm_89"), ("multiply", "sm_90"), ("hopper", "sm_90a")]
    {
        let (_, rest) = report.split_once(&format!("({kernel})\n")).unwrap();
        let usage = rest.lines().next().unwrap();
        assert_has(usage, &[&format!("  {target}: "), " registers, ", "spill stores"]);
    }
}
