//! Without this, an instruction that the target lacks is found by the driver at load, with a PTX
//! line for its place, or makes LLVM abort.

use warpsmith_ptx::requirements;

use crate::Arch;
use crate::diagnostic::Diagnostic;
use crate::llvm::{Intrinsic, Module, Value};

pub(crate) fn check(module: &Module, arch: Arch) -> Vec<Diagnostic> {
    let errors = module
        .instructions()
        .into_iter()
        .filter_map(|call| Some(lacking(call, arch)?.at(call, "used here")));
    errors.chain(too_new(&module.assembly(), arch, Place::Global)).collect()
}

fn lacking(call: Value, arch: Arch) -> Option<Diagnostic> {
    let Some(text) = call.assembly() else {
        let Intrinsic::MathLibrary(function) = call.intrinsic()? else { return None };
        return Some(Diagnostic::new(
            format!("the GPU has no instruction for `{function}`"),
            "use the methods of `warpsmith_device::Float`",
        ));
    };
    too_new(&text, arch, Place::Kernel)
}

/// Where assembly is written.
enum Place {
    Kernel,
    /// In `global_asm!`, which is part of every module of the crate.
    Global,
}

/// An error for the first instruction of `assembly` that `arch` lacks.
fn too_new(assembly: &str, arch: Arch, place: Place) -> Option<Diagnostic> {
    let target = arch.target();
    let needed = requirements(assembly, target).find(|it| !target.provides(it.target))?;
    let build = |first| format!("build for {first} or later, with `--arch` or `Builder::arch`");
    let help = match (Arch::first_with(needed.target), &place) {
        (None, _) => format!(
            "it needs an architecture-specific target, such as {}, which Warpsmith does not emit",
            needed.target
        ),
        (Some(first), _) if first.exact => {
            format!("give the kernel `#[kernel(arch = \"{first}\")]`")
        }
        (Some(first), Place::Global) => build(first),
        (Some(first), Place::Kernel) => {
            format!("give the kernel `#[kernel(arch = \"{first}\")]`, or {}", build(first))
        }
    };
    let user = if matches!(place, Place::Global) { ", which `global_asm!` uses" } else { "" };
    Some(Diagnostic::new(format!("{arch} has no `{}`{user}", needed.name), help))
}
