//! Makes one module of the units' LLVM IR, for `--emit llvm-ir`.
//!
//! Each architecture has one unit. Their texts cannot simply follow each other, because each numbers
//! its metadata from zero and may define the same helpers.

use std::fmt::Write;

use super::unit::Compiled;
use crate::Arch;
use crate::diagnostic::Result;
use crate::llvm::{Context, Linkage};

pub(super) fn run(
    units: &[Compiled],
    arch: Arch,
    later: &[(Arch, Vec<Compiled>)],
) -> Result<String> {
    let mut comments = String::new();
    for (arch, units) in later {
        for kernel in units.iter().flat_map(|unit| &unit.kernels) {
            _ = writeln!(comments, "; `{}` is compiled for {arch}.", kernel.symbol);
        }
    }
    let mut all = units.iter().chain(later.iter().flat_map(|(_, units)| units));
    Context::scope(arch, |context| {
        let whole = context.parse(all.next().map_or("", |unit| &unit.text))?;
        for unit in all {
            let module = context.parse(&unit.text)?;
            for symbol in module.symbols() {
                let name = symbol.name();
                let is_known = whole.function(&name).or(whole.variable(&name)).is_some();
                // Every module defines the panic record's variables, and one copy is enough.
                if is_known && !symbol.is_declaration() && !symbol.is_local() {
                    symbol.set_linkage(Linkage::WeakOdr);
                }
            }
            whole.link(module)?;
        }
        whole.verify()?;
        Ok(comments + &whole.to_text())
    })?
}
