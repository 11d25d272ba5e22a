//! The names by which the compiler finds things in the bitcode.

/// Gives a name as a string literal, so that it can stand in an attribute.
///
/// | Argument | What has the name |
/// |---|---|
/// | `kernel_section` | The section of each [`KernelExport`](crate::description::KernelExport) |
/// | `static_section` | The section of each [`StaticExport`](crate::description::StaticExport) |
/// | `shared_section` | The section of Rust CUDA's statics in shared memory |
/// | `dynamic_shared` | The start of the shared memory whose size the launch gives |
/// | `marker_module` | The Rust path of the module that holds the markers |
/// | `allocator NAME` | The device crate's function for `alloc`'s `__rust_NAME` |
/// | `libm NAME` | The device crate's function for the `libm` crate's `NAME` |
/// | `format_operand`, `format_message` | The functions that format a panic in a debug build |
/// | `format_float TYPE TRAIT` | The device crate's function for `<TYPE as TRAIT>::fmt` |
/// | `print` | The device crate's function for `std`'s `print!` |
/// | `assert_failed TYPE` | What stands in for `core`'s function of that name, for two operands of one type |
/// | `half TYPE NAME` | What stands in for a method of `f16` or `bf16` that is not inline |
/// | `grow_one` | With a number after it, what grows a `Vec` whose elements have that many bytes |
/// | `assembly_marker` | The Rust path of the function that stands for `asm!` on the host |
/// | `query` | The type of the argument that a kernel takes when it is called as a function |
/// | `captured_module` | The Rust path of the module that has the handles which a closure can capture |
///
/// Without a `NAME`, it gives what all such names start with.
#[macro_export]
#[rustfmt::skip]
macro_rules! symbol {
    (kernel_section) => { ".warpsmith.kernel" };
    (static_section) => { ".warpsmith.static" };
    (shared_section) => { ".warpsmith.shared" };
    (dynamic_shared) => { "__warpsmith_shared_dynamic" };
    (marker_module) => { "warpsmith_device::sys" };
    (allocator $($name:ident)?) => { concat!("__warpsmith_" $(, stringify!($name))?) };
    (libm $($name:ident)?) => { concat!("__warpsmith_libm_" $(, stringify!($name))?) };
    (format_float $($name:ident)*) => { concat!("__warpsmith_format_float" $(, "_", stringify!($name))*) };
    (format_operand) => { "__warpsmith_format_operand" };
    (assert_failed $($name:ident)?) => { concat!("__warpsmith_assert_failed_" $(, stringify!($name))?) };
    (half $($name:ident)*) => { concat!("__warpsmith_half" $(, "_", stringify!($name))*) };
    (grow_one) => { "__warpsmith_grow_one_" };
    (print) => { "__warpsmith_print" };
    (assembly_marker) => { "warpsmith_device::abi::assembly::run" };
    (query) => { "AKernelCannotBeCalled" };
    (captured_module) => { "warpsmith_device::captured" };
    (format_message) => { "__warpsmith_format_message" };
}

/// Set in the run of rustc that makes bitcode of the host's own crate. The macros then write what the
/// compiler reads.
pub const BITCODE_RUN: &str = "__WARPSMITH_BITCODE_RUN";

/// What the driver links into any module. The first is the one that prints.
pub const DRIVER_FUNCTIONS: [&str; 4] = ["vprintf", "malloc", "free", "__assertfail"];
