//! Without this, a function that the host's optimiser has merged with another would be an alias, which
//! no other pass knows. It becomes a function again, since passes find a formatter's type in its name.

use crate::Error;
use crate::host::PRECOMPILED;
use crate::llvm::{Builder, Linkage, Module};

pub(crate) fn run(module: &Module) -> Result<(), Error> {
    let aliases = module.aliases();
    for &alias in &aliases {
        let (name, mut target) = (alias.name(), alias.aliasee());
        alias.set_name("");
        if target.is_function() {
            let function = module.add_function(&name, target.content_type());
            function.copy_attributes(target);
            function.set_option(PRECOMPILED, "");
            function.set_linkage(Linkage::LinkOnceOdr);
            let builder = Builder::at_end(module.context, module.context.append_block(function));
            builder.give(builder.call(target, &function.params()));
            target = function;
        }
        alias.replace_uses(target);
        alias.set_linkage(Linkage::Internal);
    }
    if aliases.is_empty() { Ok(()) } else { module.run("globaldce") }
}
