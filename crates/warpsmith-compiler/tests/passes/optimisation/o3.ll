; LLVM's own optimiser runs: it inlines a call, and keeps a variable off the stack.
; passes: o3

define internal void @set(ptr %slot) {
  store i32 7, ptr %slot
  ret void
}

define i32 @seven() {
  %slot = alloca i32
  call void @set(ptr %slot)
  %value = load i32, ptr %slot
  ret i32 %value
}
; check: @seven
; nextln: ret i32 7
