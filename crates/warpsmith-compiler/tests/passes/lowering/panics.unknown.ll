; A panic that reaches the handler by a function which the compiler does not know would lose its message,
; so it is an error.
; passes: panics

declare void @"__rustc::rust_begin_unwind"(ptr) noreturn

define void @"core::panicking::panic_in_a_new_way"(ptr %info) {
  call void @"__rustc::rust_begin_unwind"(ptr %info)
  unreachable
}
; check: error: this release of Rust is not one that Warpsmith understands
; sameln: `core` panics through an unknown function
