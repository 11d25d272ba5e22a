; LLVM's own inlining has a budget too. Inlined whole, this kernel would have four million stores.
; passes: inlining-budget

define internal void @f0(ptr %to) {
  store volatile i32 1, ptr %to
  ret void
}
define internal void @f1(ptr %to) {
  call void @f0(ptr %to)
  call void @f0(ptr %to)
  call void @f0(ptr %to)
  call void @f0(ptr %to)
  ret void
}
define internal void @f2(ptr %to) {
  call void @f1(ptr %to)
  call void @f1(ptr %to)
  call void @f1(ptr %to)
  call void @f1(ptr %to)
  ret void
}
define internal void @f3(ptr %to) {
  call void @f2(ptr %to)
  call void @f2(ptr %to)
  call void @f2(ptr %to)
  call void @f2(ptr %to)
  ret void
}
define internal void @f4(ptr %to) {
  call void @f3(ptr %to)
  call void @f3(ptr %to)
  call void @f3(ptr %to)
  call void @f3(ptr %to)
  ret void
}
define internal void @f5(ptr %to) {
  call void @f4(ptr %to)
  call void @f4(ptr %to)
  call void @f4(ptr %to)
  call void @f4(ptr %to)
  ret void
}
define internal void @f6(ptr %to) {
  call void @f5(ptr %to)
  call void @f5(ptr %to)
  call void @f5(ptr %to)
  call void @f5(ptr %to)
  ret void
}
define internal void @f7(ptr %to) {
  call void @f6(ptr %to)
  call void @f6(ptr %to)
  call void @f6(ptr %to)
  call void @f6(ptr %to)
  ret void
}
define internal void @f8(ptr %to) {
  call void @f7(ptr %to)
  call void @f7(ptr %to)
  call void @f7(ptr %to)
  call void @f7(ptr %to)
  ret void
}
define internal void @f9(ptr %to) {
  call void @f8(ptr %to)
  call void @f8(ptr %to)
  call void @f8(ptr %to)
  call void @f8(ptr %to)
  ret void
}
define internal void @f10(ptr %to) {
  call void @f9(ptr %to)
  call void @f9(ptr %to)
  call void @f9(ptr %to)
  call void @f9(ptr %to)
  ret void
}
define internal void @f11(ptr %to) {
  call void @f10(ptr %to)
  call void @f10(ptr %to)
  call void @f10(ptr %to)
  call void @f10(ptr %to)
  ret void
}

define ptx_kernel void @huge(ptr %to) {
  call void @f11(ptr %to)
  ret void
}
; check: @f4(ptr %to) {
; check: @f5(ptr %to) #0 {
; check: @f6(ptr %to) {
; check: attributes #0 = { noinline }
