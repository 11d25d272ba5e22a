; A marker whose row names an intrinsic becomes that intrinsic, and its body is gone. A function of the
; same name in another module is no marker.
; passes: operations

define i32 @"warpsmith_device::sys::thread_x"() {
  unreachable
}
; not: warpsmith_device

define i32 @"demo::sys::thread_x"() {
  ret i32 0
}

define void @positions() {
  %real = call i32 @"warpsmith_device::sys::thread_x"()
  %other = call i32 @"demo::sys::thread_x"()
  ret void
}
; check: define void @positions
; nextln: call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
; nextln: call i32 @"demo::sys::thread_x"()
; not: warpsmith_device
