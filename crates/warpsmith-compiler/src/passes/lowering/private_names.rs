//! Without this, the private functions and variables of two units could have one name in the joined
//! PTX, or a name that PTX reserves.

use crate::exports::symbols::{RESERVED, is_parameter};
use crate::llvm::Module;

/// `kernel` is the symbol of a kernel that is compiled on its own.
pub(crate) fn run(module: &Module, kernel: Option<&str>) {
    for symbol in module.symbols() {
        let name = symbol.name();
        match kernel {
            Some(kernel)
                if symbol.is_local() || (symbol.is_variable() && symbol.is_declaration()) =>
            {
                symbol.set_name(&format!("{name}$in${kernel}"));
            }
            // `#[no_mangle]` and `#[export_name]` can give it any name.
            None if symbol.is_local()
                && (RESERVED.contains(&name.as_str()) || is_parameter(&name)) =>
            {
                symbol.set_name(&format!("{name}$"));
            }
            _ => {}
        }
        // No name of PTX starts with a digit.
        if symbol.is_local() && name.starts_with(|c: char| c.is_ascii_digit()) {
            symbol.set_name(&format!("_${}", symbol.name()));
        }
    }
}
