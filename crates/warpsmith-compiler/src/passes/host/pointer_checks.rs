//! Without this, a kernel of a debug build would test each raw pointer of its dependencies for null and for
//! alignment. That takes the address of a variable as a number, which hides the variable from the proofs.

use std::collections::HashSet;

use crate::Error;
use crate::llvm::Module;
use crate::rustc::host::fails_pointer_check;

pub(crate) fn run(module: &Module) -> Result<(), Error> {
    let mut changed = HashSet::new();
    let failures = module.functions().into_iter().filter(|&it| fails_pointer_check(it));
    for call in failures.flat_map(|function| function.call_sites()) {
        for jump in call.block().as_value().users() {
            let test = jump.block();
            if test.flag().is_some() {
                test.fix_flag(test.successors()[0] != call.block());
                changed.insert(call.function());
            }
        }
    }
    let mut functions = module.definitions().into_iter().filter(|it| changed.contains(it));
    functions.try_for_each(|function| module.run_on(Some(function), "sccp,dce"))
}
