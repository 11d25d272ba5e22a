//! Without this, LLVM would abort on the CPU's intrinsics, and its assembly would be taken for PTX.
//!
//! The instructions of SSE2 that libraries such as `glam` use with no test become portable code. Any other
//! becomes a call of an undefined function, which is an error if a kernel still has it once it is optimised.

use super::missing::Missing;
use crate::Error;
use crate::llvm::{Builder, Module, Value};

/// How the names start of the intrinsics of the CPUs that Linux hosts have.
const CPUS: [&str; 2] = ["llvm.x86.", "llvm.aarch64."];

pub(crate) fn run(module: &Module) -> Result<(), Error> {
    let is_foreign = |function: &Value| CPUS.iter().any(|cpu| function.name().starts_with(cpu));
    let intrinsics = Vec::from_iter(module.functions().into_iter().filter(is_foreign));
    for &intrinsic in &intrinsics {
        let name = intrinsic.name();
        let ours = module.declare(name.trim_start_matches("llvm."), intrinsic.content_type());
        intrinsic.replace(ours);
    }
    if !intrinsics.is_empty() {
        let names = Vec::from_iter(module.functions().into_iter().map(Value::name));
        module.link(module.context.parse(include_str!("sse2.ll"))?)?;
        let stand_ins =
            names.iter().filter(|name| name.starts_with("x86.") || name.starts_with("aarch64."));
        for function in stand_ins.filter_map(|name| module.function(name)) {
            match function.is_declaration() {
                true => function.set_name(&Missing::Instruction.symbol(&function.name())),
                false => module.run_on(Some(function), "scalarizer")?,
            }
        }
    }
    for call in module.instructions() {
        if let Some(text) = call.assembly() {
            replace_assembly(module, call, &text);
        }
    }
    Ok(())
}

fn replace_assembly(module: &Module, call: Value, text: &str) {
    let (builder, inputs) = (Builder::before(module.context, call), call.arguments());
    let first = text.split_whitespace().next();
    match (first, &inputs[..]) {
        // This is `black_box`.
        (None, _) if call.ty() == module.context.void() => {
            let pointers = Vec::from_iter(inputs.into_iter().filter(|it| it.ty().is_pointer()));
            let constraints = [vec!["r"; pointers.len()], vec!["~{memory}"]].concat().join(",");
            builder.assembly_with_effects(call.ty(), "", &constraints, &pointers);
            call.erase();
        }
        // The `libm` crate takes square roots in assembly.
        (Some(name @ ("sqrtss" | "sqrtsd")), &[value]) if value.ty() == call.ty() => {
            let name = if name == "sqrtss" { "llvm.sqrt.f32" } else { "llvm.sqrt.f64" };
            call.replace(
                builder.call(module.declare(name, value.ty().function(&[value.ty()])), &[value]),
            );
        }
        _ => replace_with(module, call, &Missing::Instruction.symbol(first.unwrap_or("asm!"))),
    }
}

/// Calls a new function with the same arguments.
fn replace_with(module: &Module, call: Value, name: &str) {
    let arguments = call.arguments();
    let types = Vec::from_iter(arguments.iter().map(|it| it.ty()));
    let function = module.add_function(name, call.ty().function(&types));
    call.replace(Builder::before(module.context, call).call(function, &arguments));
}
