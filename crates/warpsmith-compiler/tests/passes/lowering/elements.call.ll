; An element that a function names outlasts the call, so it is stored at once.
; passes: elements

@__warpsmith_shared.panic_element. = external global [8192 x i8]
declare void @warpsmith.set_element(i64)

define void @names(i64 %ordinal) {
  call void @warpsmith.set_element(i64 %ordinal)
  ret void
}

define ptx_kernel void @calls() {
  call void @names(i64 7)
  ret void
}
; check: store i64 %ordinal
; check: @calls
; check: store i64 0
; nextln: call void @names
