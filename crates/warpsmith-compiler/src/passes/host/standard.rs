//! Without this, `std`'s float methods would call a C library that the GPU lacks, and `println!` the
//! operating system. Each goes to its support function, as do those of the `libm` and `half` crates.

use crate::Error;
use crate::host::stand_ins;
use crate::llvm::Module;
use crate::passes::lowering::redirect::support;

pub(crate) fn run(module: &Module) -> Result<(), Error> {
    for function in module.functions() {
        if let Some(ours) =
            stand_ins::only_on_host(function).and_then(|it| support(module, function, &it))
        {
            function.replace_uses(ours);
        }
    }
    module.link(module.context.parse(include_str!("c_library.ll"))?)
}
