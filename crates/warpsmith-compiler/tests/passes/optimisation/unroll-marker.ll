; The marker of `unroll!` does not keep LLVM from forwarding a store to a load.
; passes: unroll-marker, iterators

declare void @warpsmith.unroll(i64)

define i32 @forward(ptr %slot) {
  store i32 7, ptr %slot
  call void @warpsmith.unroll(i64 0)
  %value = load i32, ptr %slot
  ret i32 %value
}
; check: call void @warpsmith.unroll(i64 0)
; nextln: ret i32 7
