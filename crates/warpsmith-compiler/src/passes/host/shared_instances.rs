//! Without this, `assert_eq!` and `Vec::push` would often need a dependency's bitcode.
//!
//! rustc does not compile an instance of a generic `#[inline(never)]` function if any dependency has one, and
//! that one's symbol may not even name its types. So the types come from the debug information at each call,
//! and the support functions have an instance that does the same.

use warpsmith_abi::symbol;

use crate::llvm::{Module, Value};
use crate::rustc::host::{self, SharedInstance};

/// The device's heap aligns every allocation to this, whatever it is asked for.
const HEAP_ALIGN: u64 = 16;

pub(crate) fn run(module: &Module) {
    for function in module.functions().into_iter().filter(|it| it.is_declaration()) {
        let Some(instance) = host::shared_instance(function) else { continue };
        for call in function.call_sites() {
            let ours = match instance {
                SharedInstance::AssertFailed => assertion(module, call),
                SharedInstance::GrowOne => growth(module, call),
            };
            if let Some(ours) = ours.filter(|it| it.content_type() == function.content_type()) {
                call.replace_operand(function, ours);
            }
        }
    }
}

fn assertion(module: &Module, call: Value) -> Option<Value> {
    let named = |ty: &str| module.function(&format!("{}{ty}", symbol!(assert_failed)));
    host::asserted_type(call).and_then(|ty| named(&ty)).or_else(|| named("Unknown"))
}

fn growth(module: &Module, call: Value) -> Option<Value> {
    let element = host::pushed_type(call).filter(|it| it.align() <= HEAP_ALIGN)?;
    let path = format!("<alloc::raw_vec::RawVec<support::Element<{}>>>::grow_one", element.size());
    module
        .definitions()
        .into_iter()
        .find(|it| it.name().contains("grow_one") && it.demangled() == path)
}
