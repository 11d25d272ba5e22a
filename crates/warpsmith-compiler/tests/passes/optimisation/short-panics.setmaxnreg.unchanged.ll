; These calls would pass a row's number, but a kernel that sets its registers must gain no level of calls.
; passes: short-panics

@here = private constant [24 x i8] zeroinitializer
@there = private constant [24 x i8] zeroinitializer

define internal void @fail(i64 %index, ptr %location, i32 %trail) noreturn {
  unreachable
}

define ptx_kernel void @k(i1 %which, i64 %index) {
  call void asm sideeffect "setmaxnreg.dec.sync.aligned.u32 40;", ""()
  br i1 %which, label %first, label %second
first:
  call void @fail(i64 %index, ptr @here, i32 5)
  unreachable
second:
  call void @fail(i64 %index, ptr @there, i32 6)
  unreachable
}
