//! Without this, a kernel would get its own copy of a host's static or thread-local, and neither side would
//! see the other's writes. Each becomes undefined, which is an error if a kernel still uses it once
//! it is optimised.

use std::collections::HashSet;

use warpsmith_manifest::Static;

use super::missing::Missing;
use crate::exports::original_name;
use crate::llvm::Module;

/// The `exported` statics are for the GPU.
pub(crate) fn run(module: &Module, exported: &[Static]) {
    for function in module.functions() {
        if function.name().starts_with("llvm.threadlocal.address") {
            function.call_sites().into_iter().for_each(|call| call.replace(call.operand(0)));
        }
    }
    let exported: HashSet<_> = exported.iter().map(|item| original_name(&item.symbol)).collect();
    for variable in module.variables() {
        let kind = match variable.is_thread_local() {
            true => Missing::ThreadLocal,
            false if variable.is_declaration() || variable.is_read_only() => continue,
            false if exported.contains(&variable.name()) => continue,
            false => Missing::Static,
        };
        let name = kind.symbol(&variable.demangled());
        variable.replace(module.add_variable(&name, variable.content_type(), 0));
    }
}
