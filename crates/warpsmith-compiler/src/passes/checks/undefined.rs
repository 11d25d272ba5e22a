//! Without this, a kernel that uses an undefined `extern` builds, and then fails to load.

use warpsmith_abi::DRIVER_FUNCTIONS;

use crate::diagnostic::Diagnostic;
use crate::llvm::{Module, Value, space};

pub(crate) fn check(module: &Module) -> Vec<Diagnostic> {
    let undefined = module.symbols().into_iter().filter(|&symbol| is_undefined(symbol));
    let errors = undefined.filter(|symbol| !symbol.users().is_empty()).map(|symbol| {
        let error = Diagnostic::new(
            format!("`{}` is not defined on the GPU", symbol.demangled()),
            "a kernel cannot use C libraries; define it in Rust, or keep it out of the kernel",
        );
        first_use(symbol).into_iter().fold(error, |error, place| error.at(place, "used here"))
    });
    errors.collect()
}

/// Whether neither the module, LLVM nor the driver defines `symbol`.
pub(crate) fn is_undefined(symbol: Value) -> bool {
    let is_provided = match symbol.is_function() {
        true => symbol.is_intrinsic() || DRIVER_FUNCTIONS.contains(&symbol.name().as_str()),
        false => symbol.ty().space() == space::SHARED,
    };
    symbol.is_declaration() && !is_provided
}

/// An instruction that uses `value`, perhaps through constant expressions.
pub(crate) fn first_use(value: Value) -> Option<Value> {
    let mut users = value.users().into_iter().rev().filter(|user| !user.is_variable());
    users.find_map(|user| if user.is_instruction() { Some(user) } else { first_use(user) })
}
