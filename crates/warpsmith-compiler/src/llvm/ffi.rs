//! Calls into the Rust toolchain's own libLLVM, which is opened at run time.
//!
//! A program linked to that library starts only under rustup's proxy. So nothing here links to it:
//! [`llvm!`] takes a function's type from `llvm-sys` at compile time, which leaves no reference to
//! the symbol, and looks the address up on first use.

use std::ffi::{CStr, CString, c_char};
use std::marker::PhantomData;
use std::path::Path;
use std::sync::OnceLock;

use libloading::Library;

/// The modules of `llvm-sys`, each under one name.
pub(super) mod sys {
    pub(crate) use llvm_sys::transforms::pass_builder;
    pub(crate) use llvm_sys::*;
}

static LIBRARY: OnceLock<Library> = OnceLock::new();

/// Opens libLLVM, for the rest of the process.
pub(crate) fn open(path: &Path) -> Result<(), libloading::Error> {
    // SAFETY: libLLVM's initialisers only set up its own state.
    let library = unsafe { Library::new(path) }?;
    LIBRARY.get_or_init(|| library);
    Ok(())
}

pub(super) const fn type_of<F: Copy>(_: F) -> PhantomData<F> {
    PhantomData
}

/// The type of a function that returns a C enum, with an integer in the enum's place.
pub(super) const fn returning_number<A, E>(
    _: unsafe extern "C" fn(A) -> E,
) -> PhantomData<unsafe extern "C" fn(A) -> u32> {
    assert!(size_of::<E>() == size_of::<u32>());
    PhantomData
}

/// # Safety
/// `F` must be the type of a pointer to the function `name`.
pub(super) unsafe fn find<F: Copy>(_: PhantomData<F>, cache: &OnceLock<usize>, name: &str) -> F {
    let address = cache.get_or_init(|| {
        let library = LIBRARY.get().expect("libLLVM is opened before it is used");
        // SAFETY: a symbol's address fits in a `usize`.
        *unsafe { library.get::<usize>(name) }.unwrap_or_else(|_| panic!("libLLVM lacks {name}"))
    });
    // SAFETY: the caller's promise.
    unsafe { std::mem::transmute_copy(address) }
}

/// Calls a function of `llvm-sys`, as in `llvm!(core::LLVMTypeOf(value))`.
///
/// The caller must meet that function's contract. The wrappers in this module's siblings do, given
/// the rule in the parent's documentation.
///
/// A function that returns an enum is called as `llvm!(number core::LLVMGetLinkage(value))`, which
/// gives an integer for `enums.rs` to look up. One that is newer than `llvm-sys` is called with its
/// type, as `llvm!(LLVMNew(value) as fn(LLVMValueRef) -> u32)`.
macro_rules! llvm {
    (number $module:ident::$name:ident($argument:expr)) => {{
        let signature = const { $crate::llvm::ffi::returning_number($crate::llvm::ffi::sys::$module::$name) };
        llvm!(@call signature, $name($argument))
    }};
    ($name:ident($($argument:expr),*) as fn($($param:ty),*) -> $result:ty) => {{
        let signature = std::marker::PhantomData::<unsafe extern "C" fn($($param),*) -> $result>;
        llvm!(@call signature, $name($($argument),*))
    }};
    ($module:ident::$name:ident($($argument:expr),* $(,)?)) => {{
        let signature = const {
            let function: unsafe extern "C" fn($(llvm!(@hole $argument)),*) -> _ = $crate::llvm::ffi::sys::$module::$name;
            $crate::llvm::ffi::type_of(function)
        };
        llvm!(@call signature, $name($($argument),*))
    }};
    (@call $signature:ident, $name:ident($($argument:expr),*)) => {{
        static ADDRESS: std::sync::OnceLock<usize> = std::sync::OnceLock::new();
        #[allow(unused_unsafe, reason = "calls nest")]
        // SAFETY: the type is the one that LLVM's C API has for this name.
        unsafe {
            $crate::llvm::ffi::find($signature, &ADDRESS, stringify!($name))($($argument),*)
        }
    }};
    (@hole $argument:expr) => { _ };
}
pub(super) use llvm;

/// The first number of the open LLVM's version.
pub(super) fn major_version() -> u32 {
    static MAJOR: OnceLock<u32> = OnceLock::new();
    *MAJOR.get_or_init(|| {
        let (mut major, none) = (0, std::ptr::null_mut());
        llvm!(core::LLVMGetVersion(&raw mut major, none, none));
        major
    })
}

/// A name for LLVM. Our own names and symbols have no NUL.
pub(super) fn c_string(text: &str) -> CString {
    CString::new(text).expect("no NUL in a name")
}

/// Copies text that `get` returns along with its length.
pub(super) fn copy_text<L: Default + TryInto<usize>>(
    get: impl FnOnce(*mut L) -> *const c_char,
) -> String {
    String::from_utf8_lossy(&copy_bytes(get)).into_owned()
}

/// As [`copy_text`], for any bytes.
pub(super) fn copy_bytes<L: Default + TryInto<usize>>(
    get: impl FnOnce(*mut L) -> *const c_char,
) -> Vec<u8> {
    let mut length = L::default();
    let start = get(&raw mut length);
    let Some(length) = length.try_into().ok().filter(|_| !start.is_null()) else {
        return Vec::new();
    };
    // SAFETY: LLVM returned this many bytes.
    unsafe { std::slice::from_raw_parts(start.cast(), length) }.to_vec()
}

/// Copies and frees a message that LLVM allocated.
pub(super) fn take_message(message: *mut c_char) -> String {
    if message.is_null() {
        return String::new();
    }
    // SAFETY: LLVM's messages end in NUL.
    let text = unsafe { CStr::from_ptr(message) }.to_string_lossy().into_owned();
    llvm!(core::LLVMDisposeMessage(message));
    text
}

/// Collects one of LLVM's linked lists.
pub(super) fn list<T>(
    first: *mut T,
    next: impl Fn(*mut T) -> *mut T,
) -> impl Iterator<Item = *mut T> {
    let present = |item: *mut T| (!item.is_null()).then_some(item);
    std::iter::successors(present(first), move |&item| present(next(item)))
}
