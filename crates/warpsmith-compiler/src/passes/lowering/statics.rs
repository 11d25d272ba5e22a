//! Without this, a `#[constant]` would be in global memory, the optimiser would take a static's
//! initial value for its only one, and each group of kernels would get its own copy.

use warpsmith_manifest::Static;

use crate::exports::original_name;
use crate::llvm::{Linkage, Module, Value, space};
use crate::rustc::is_users_static;

/// Moves each static to its address space, under the name that the host will look for.
pub(crate) fn place(module: &Module, statics: &[Static]) {
    for item in statics {
        let old = module.variable(&original_name(&item.symbol)).expect("it was exported");
        let space = if item.constant { space::CONSTANT } else { space::GLOBAL };
        // PTX has no empty variables.
        let filler = module.context.bytes(1).zero();
        let value = old.initializer().filter(|_| item.element.size > 0).unwrap_or(filler);
        let new = module.add_variable(&item.symbol, value.ty(), space);
        new.set_initializer(value);
        new.set_alignment(old.alignment());
        new.set_externally_initialized();
        old.replace(new.cast_address(old.ty()));
    }
}

/// The variables that all kernels of the module must agree on.
fn mutable(module: &Module) -> impl Iterator<Item = Value> {
    let variables = module.variables().into_iter();
    variables.filter(|variable| {
        !variable.is_declaration()
            && !variable.is_read_only()
            && variable.ty().space() != space::SHARED
    })
}

/// Makes copies of the module keep their statics as they are, and merge them when linked.
pub(crate) fn share(module: &Module) {
    let constants = module.variables().into_iter().filter(|variable| {
        variable.is_read_only() && variable.is_local() && is_users_static(&variable.name())
    });
    // Unlike a mutable one, it may be folded into its readers, and dropped if that leaves it unused.
    constants.for_each(|constant| constant.set_linkage(Linkage::LinkOnceOdr));
    for (index, mut variable) in mutable(module).enumerate() {
        if variable.is_local() {
            variable = in_whole_words(module, variable);
            // LLVM only repairs the names of local symbols for PTX.
            variable.set_name(&format!("__warpsmith_static_{index}"));
        }
        variable.set_linkage(Linkage::WeakOdr);
    }
}

/// Makes the merged variables ordinary again.
pub(crate) fn unshare(module: &Module) {
    let constants = module.variables().into_iter().filter(|it| it.is_read_only() && !it.is_local());
    for constant in constants.filter(|constant| !constant.is_declaration()) {
        constant.set_linkage(Linkage::Internal);
    }
    for variable in mutable(module).filter(|variable| !variable.is_local()) {
        variable.set_linkage(Linkage::External);
    }
}

/// An atomic of 8 or 16 bits is an operation on the word around it, which must exist.
fn in_whole_words(module: &Module, old: Value) -> Value {
    old.set_alignment(old.alignment().max(4));
    let spare = module.context.size_of(old.content_type()).wrapping_neg() % 4;
    let Some(value) = old.initializer().filter(|_| spare > 0) else { return old };
    let padded = module.context.packed(&[value, module.context.bytes(spare).zero()]);
    let new = module.add_variable("", padded.ty(), old.ty().space());
    new.set_initializer(padded);
    new.set_alignment(old.alignment());
    old.replace(new);
    new
}
