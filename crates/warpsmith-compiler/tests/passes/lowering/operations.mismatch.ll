; A choice that the table lacks can come only from another release of the device crate, and is refused.
; passes: operations

declare void @"warpsmith_device::sys::fence"(i32, i32)

define void @order() {
  call void @"warpsmith_device::sys::fence"(i32 0, i32 9)
  ret void
}
; check: error: `warpsmith-device` is from another release than the compiler
