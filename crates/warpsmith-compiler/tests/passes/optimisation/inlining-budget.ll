; A kernel that forced inlining would make too large keeps calls of its large functions. Without the
; budget, this one would have 65,536 stores. A kernel within the budget is inlined as its source asks.
; passes: inlining-budget

define internal void @f0(ptr %to) alwaysinline {
  store volatile i32 1, ptr %to
  ret void
}
define internal void @f1(ptr %to) alwaysinline {
  call void @f0(ptr %to)
  call void @f0(ptr %to)
  call void @f0(ptr %to)
  call void @f0(ptr %to)
  ret void
}
define internal void @f2(ptr %to) alwaysinline {
  call void @f1(ptr %to)
  call void @f1(ptr %to)
  call void @f1(ptr %to)
  call void @f1(ptr %to)
  ret void
}
define internal void @f3(ptr %to) alwaysinline {
  call void @f2(ptr %to)
  call void @f2(ptr %to)
  call void @f2(ptr %to)
  call void @f2(ptr %to)
  ret void
}
define internal void @f4(ptr %to) alwaysinline {
  call void @f3(ptr %to)
  call void @f3(ptr %to)
  call void @f3(ptr %to)
  call void @f3(ptr %to)
  ret void
}
define internal void @f5(ptr %to) alwaysinline {
  call void @f4(ptr %to)
  call void @f4(ptr %to)
  call void @f4(ptr %to)
  call void @f4(ptr %to)
  ret void
}
define internal void @f6(ptr %to) alwaysinline {
  call void @f5(ptr %to)
  call void @f5(ptr %to)
  call void @f5(ptr %to)
  call void @f5(ptr %to)
  ret void
}
define internal void @f7(ptr %to) alwaysinline {
  call void @f6(ptr %to)
  call void @f6(ptr %to)
  call void @f6(ptr %to)
  call void @f6(ptr %to)
  ret void
}
define internal void @f8(ptr %to) alwaysinline {
  call void @f7(ptr %to)
  call void @f7(ptr %to)
  call void @f7(ptr %to)
  call void @f7(ptr %to)
  ret void
}

define ptx_kernel void @huge(ptr %to) {
  call void @f8(ptr %to)
  ret void
}
; check: @f4(ptr %to) #0 {
; check: @f5(ptr %to) #1 {
; check: @f8(ptr %to) #0 {
; check: attributes #0 = { alwaysinline }
; nextln: attributes #1 = { noinline }
