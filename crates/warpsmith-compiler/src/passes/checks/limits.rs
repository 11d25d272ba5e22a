//! Without this, a kernel that needs too much shared, constant or parameter memory builds, and
//! then the driver rejects the whole module.

use warpsmith_abi::Class;

use super::undefined::first_use;
use crate::analysis::calls::reachable;
use crate::diagnostic::Diagnostic;
use crate::kernel::Kernel;
use crate::llvm::{Module, Value, space};

const SHARED: u64 = 48 << 10;
const CONSTANT: u64 = 64 << 10;
const PARAMS: u64 = 4 << 10;

pub(crate) fn check(module: &Module, kernels: &[&Kernel]) -> Vec<Diagnostic> {
    let total = |symbols: Vec<Value>, space| {
        let variables = symbols
            .into_iter()
            .filter(|symbol| symbol.is_variable() && symbol.ty().space() == space);
        variables
            .map(|variable| {
                module
                    .context
                    .size_of(variable.content_type())
                    .next_multiple_of(variable.alignment().max(1))
            })
            .sum()
    };
    let mut errors = Vec::new();
    let mut require =
        |who: &str, what: &str, used: u64, limit: u64, help: &str, place: Option<Value>| {
            if used > limit {
                let error = Diagnostic::new(
                    format!("{who} needs {used} bytes of {what}, but the limit is {limit}"),
                    help,
                );
                errors.push(
                    place.into_iter().fold(error, |error, place| error.at(place, "needed here")),
                );
            }
        };
    let help = "pass large tables in buffers, as `&[T]`";
    let constants =
        module.variables().into_iter().filter(|variable| variable.ty().space() == space::CONSTANT);
    let largest = constants.max_by_key(|variable| module.context.size_of(variable.content_type()));
    require(
        "this crate",
        "constant memory",
        total(module.variables(), space::CONSTANT),
        CONSTANT,
        help,
        largest.and_then(first_use),
    );
    for kernel in kernels {
        let (who, function) = (format!("kernel `{}`", kernel.path), kernel.function(module));
        require(&who, "parameters", param_bytes(kernel), PARAMS, help, Some(function));
        let help = "an array that is sized at launch, `Shared<[T]>`, can be larger";
        require(
            &who,
            "static shared memory",
            total(reachable(function), space::SHARED),
            SHARED,
            help,
            Some(function),
        );
    }
    errors
}

fn param_bytes(kernel: &Kernel) -> u64 {
    let end =
        kernel.inputs.iter().map(|input| input.part).fold(0_usize, |end, part| match part.class {
            Class::StaticShared | Class::DynamicShared => end,
            Class::Value => end.next_multiple_of(part.align.min(16)) + part.size,
            Class::InPlace => end.next_multiple_of(part.align) + part.size,
            _ => end.next_multiple_of(8) + 8,
        });
    end as u64
}
