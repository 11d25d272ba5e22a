; Three checks fail with a constant location and trail, two of them with the same. The fourth has its location from
; its caller, and keeps its call.
; passes: short-panics

@here = private constant [24 x i8] zeroinitializer
@there = private constant [24 x i8] zeroinitializer

define internal void @fail(i64 %index, i64 %len, ptr %location, i32 %trail) noreturn {
  unreachable
}

define ptx_kernel void @k(i32 %which, i64 %index, i64 %len, ptr %location) {
  switch i32 %which, label %first [i32 1, label %second i32 2, label %third i32 3, label %fourth]
first:
  call void @fail(i64 %index, i64 %len, ptr @here, i32 5)
  unreachable
second:
  call void @fail(i64 %index, i64 8, ptr @there, i32 6)
  unreachable
third:
  call void @fail(i64 0, i64 %len, ptr @here, i32 5)
  unreachable
fourth:
  call void @fail(i64 %index, i64 %len, ptr %location, i32 7)
  unreachable
}
; check: $(locations=@__warpsmith_failures) = internal addrspace(1) constant <{ ptr, ptr }> <{ ptr @here, ptr @there }>, align 8
; check: $(trails=@__warpsmith_failures\d+) = internal addrspace(1) constant <{ i32, i32 }> <{ i32 5, i32 6 }>, align 4
; check: first:
; nextln: call void @__warpsmith_failed(i64 %index, i64 %len, i32 0)
; check: second:
; nextln: call void @__warpsmith_failed(i64 %index, i64 8, i32 1)
; check: third:
; nextln: call void @__warpsmith_failed(i64 0, i64 %len, i32 0)
; check: fourth:
; nextln: call void @fail(i64 %index, i64 %len, ptr %location, i32 7)
; check: define internal void @__warpsmith_failed(i64 $(index=%\w+), i64 $(len=%\w+), i32
; check: $locations,
; nextln: $(location=%\w+) = load ptr
; check: $trails,
; nextln: $(trail=%\w+) = load i32
; nextln: call void @fail(i64 $index, i64 $len, ptr $location, i32 $trail)
