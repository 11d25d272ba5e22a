//! Without this, [shared arrays](shared_arrays) would be undefined variables in global memory.

use crate::llvm::{Linkage, Module, space};
use crate::shared_arrays;

pub(crate) fn place(module: &Module) {
    let arrays = module.variables().into_iter().filter(|&it| shared_arrays::is_array(it));
    for old in arrays.filter(|variable| variable.is_declaration()) {
        let (ty, own_name) = (old.content_type(), shared_arrays::static_name(old));
        let new = module.add_variable("", ty, space::SHARED);
        new.set_alignment(old.alignment());
        if own_name.is_some() {
            new.set_initializer(ty.undefined());
            new.set_linkage(Linkage::Internal);
        }
        // The emulator's reports show this name.
        let name = own_name.map_or(old.name(), |own| format!("{own}$shared"));
        old.replace(new.cast_address(old.ty()));
        new.set_name(&name);
    }
}
