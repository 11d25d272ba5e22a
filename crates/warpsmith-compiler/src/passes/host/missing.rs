//! Without this, a kernel that needs the host's operating system, CPU or memory would build, and then fail
//! to load. The earlier passes leave each such need as an undefined symbol, so that one which the optimiser
//! removes is no error.

use std::collections::HashSet;

use crate::analysis::calls::reachable;
use crate::diagnostic::Diagnostic;
use crate::kernel::Kernel;
use crate::llvm::{Module, Value};
use crate::passes::checks::undefined::{first_use, is_undefined};
use crate::rustc;

/// What an undefined symbol that a pass has made stands for.
#[derive(Clone, Copy, Debug)]
pub(super) enum Missing {
    Static,
    ThreadLocal,
    Instruction,
}

impl Missing {
    /// The symbol for the one that users know as `name`. LLVM may add a number to it.
    pub(super) fn symbol(self, name: &str) -> String {
        format!("{self:?} {name} ")
    }

    fn of(symbol: &str) -> Option<(Self, &str)> {
        let (kind, name) = symbol.rsplit_once(' ')?.0.split_once(' ')?;
        let all = [Self::Static, Self::ThreadLocal, Self::Instruction];
        Some((all.into_iter().find(|it| format!("{it:?}") == kind)?, name))
    }
}

/// One call such as `File::open` needs many symbols, so each kernel has an error only for its first.
pub(crate) fn check(module: &Module, kernels: &[&Kernel]) -> Vec<Diagnostic> {
    let undefined =
        module.symbols().into_iter().filter(|&it| is_undefined(it) && !it.users().is_empty());
    let undefined = HashSet::<Value>::from_iter(undefined);
    if undefined.is_empty() {
        return Vec::new();
    }
    let first = |kernel: &&Kernel| {
        let reached = reachable(kernel.function(module));
        let mut code =
            reached.iter().filter(|it| it.is_function()).flat_map(|it| it.instructions());
        let direct = code.find_map(|place| {
            let symbol = place.operands().into_iter().find(|it| undefined.contains(it))?;
            Some((symbol, Some(place)))
        });
        let indirect =
            || reached.iter().find(|it| undefined.contains(it)).map(|&it| (it, first_use(it)));
        direct.or_else(indirect)
    };
    let mut found = Vec::from_iter(kernels.iter().filter_map(first));
    if found.is_empty() {
        found.extend(
            module
                .symbols()
                .into_iter()
                .filter(|it| undefined.contains(it))
                .map(|it| (it, first_use(it))),
        );
    }
    let error = |(symbol, place): (Value, Option<Value>)| {
        place.into_iter().fold(explain(symbol), |error, place| error.at(place, "needed here"))
    };
    found.into_iter().map(error).collect()
}

fn explain(symbol: Value) -> Diagnostic {
    let (name, path) = (symbol.name(), symbol.demangled());
    match Missing::of(&name) {
        Some((Missing::Static, path)) => Diagnostic::new(
            format!("a kernel uses `{path}`, a static of the host that can change"),
            "pass its value as an argument, or put it on the GPU with `#[constant]` or `#[global]`",
        ),
        Some((Missing::ThreadLocal, path)) => Diagnostic::new(
            format!(
                "a kernel uses the thread-local `{}`",
                path.split("::{").next().unwrap_or(path)
            ),
            "a GPU thread has none; use a local variable, or pass the value as an argument",
        ),
        Some((Missing::Instruction, name)) => Diagnostic::new(
            format!("a kernel uses `{name}`, an instruction of the host's CPU"),
            "use portable code; a dependency may have a feature for that, or `-Ctarget-cpu` may have chosen it",
        ),
        None if rustc::host::is_in_std(&name) => Diagnostic::new(
            format!("a kernel uses `{path}`, which needs the operating system"),
            "do this on the host, and pass the result as an argument",
        ),
        None if rustc::is_mangled(&name) => Diagnostic::new(
            format!("a kernel uses `{path}`, whose crate was built without bitcode"),
            "add `rustflags = [\"-Cembed-bitcode=yes\"]` under `[build]` in `.cargo/config.toml`, or mark the function `#[inline]`",
        ),
        None => Diagnostic::new(
            format!("a kernel uses `{path}`, which is in a C library or the operating system"),
            "write it in Rust; or call it on the host, and pass the result as an argument",
        ),
    }
}
