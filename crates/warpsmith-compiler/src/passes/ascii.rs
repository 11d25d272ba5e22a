//! Without this, a non-ASCII name in one of LLVM's comments makes `ptxas` reject the module.

pub(crate) fn run(ptx: &str) -> String {
    // Symbols are ASCII already, and LLVM escapes the strings of `.file`.
    ptx.replace(|c: char| !c.is_ascii(), "?")
}
