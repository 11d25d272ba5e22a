//! Last words, for when LLVM gives up and ends the process.

use std::cell::RefCell;
use std::ffi::{CStr, c_char};

use super::ffi::llvm;

/// Turns LLVM's reason into a whole error.
type Explain = Box<dyn Fn(&str) -> String>;

thread_local! {
    static EXPLAIN: RefCell<Option<Explain>> = const { RefCell::new(None) };
}

pub(super) fn install() {
    llvm!(error_handling::LLVMInstallFatalErrorHandler(Some(print_reason)));
}

/// If LLVM aborts in this thread from now on, prints what `explain` makes of its reason.
pub(crate) fn explain_aborts(explain: impl Fn(&str) -> String + 'static) {
    EXPLAIN.set(Some(Box::new(explain)));
}

extern "C" fn print_reason(reason: *const c_char) {
    // SAFETY: LLVM's messages end in NUL.
    let reason = unsafe { CStr::from_ptr(reason) }.to_string_lossy();
    match EXPLAIN.take() {
        Some(explain) => eprintln!("{}", explain(&reason)),
        None => eprintln!("LLVM ERROR: {reason}"),
    }
}
