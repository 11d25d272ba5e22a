//! Without this, a panic would unwind, as it does on the host. No other pass knows the instructions for that.

use crate::Error;
use crate::llvm::Module;

pub(crate) fn run(module: &Module) -> Result<(), Error> {
    module.run("function(lower-invoke,unreachableblockelim)")?;
    module.functions().into_iter().for_each(|function| function.drop_personality());
    // Only unwinding reached some of the functions.
    module.run("globaldce")
}
