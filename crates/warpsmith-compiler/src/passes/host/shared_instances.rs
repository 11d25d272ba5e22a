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

/// The types and the sizes that the support functions have instances for.
const ASSERTED: &str = "u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64 bool char";
const PUSHED: [u64; 16] = [1, 2, 3, 4, 6, 8, 12, 16, 20, 24, 28, 32, 40, 48, 56, 64];

pub(crate) fn run(module: &Module) {
    for function in module.functions().into_iter().filter(|it| it.is_declaration()) {
        let Some(instance) = host::shared_instance(function) else { continue };
        for call in function.call_sites() {
            let name = match instance {
                SharedInstance::AssertFailed => Some(assertion(call)),
                SharedInstance::GrowOne => growth(call),
            };
            name.inspect(|name| {
                call.replace_operand(function, module.declare(name, function.content_type()))
            });
        }
        if function.users().is_empty() {
            function.erase();
        }
    }
}

fn assertion(call: Value) -> String {
    let ty = host::asserted_type(call).filter(|ty| ASSERTED.split(' ').any(|it| it == ty));
    format!("{}{}", symbol!(assert_failed), ty.as_deref().unwrap_or("Unknown"))
}

fn growth(call: Value) -> Option<String> {
    let element = host::pushed_type(call).filter(|it| it.align() <= HEAP_ALIGN)?;
    PUSHED.contains(&element.size()).then(|| format!("{}{}", symbol!(grow_one), element.size()))
}
