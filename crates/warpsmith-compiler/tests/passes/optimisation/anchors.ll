; In a kernel with 1,024 checks, the back end leaves a product above the check that does not need it.
; passes: iterators, anchors, emit

define internal void @out_of_bounds(i64 %index) noinline noreturn cold {
  call void @report(i64 %index)
  unreachable
}
declare void @report(i64)

define internal void @f0(ptr %state, i64 %length) alwaysinline {
  %index = load volatile i64, ptr %state
  %is_inside = icmp ult i64 %index, %length
  %later = mul i64 %index, 77
  br i1 %is_inside, label %pass, label %panic
pass:
  store volatile i64 %later, ptr %state
  ret void
panic:
  call void @out_of_bounds(i64 %index)
  unreachable
}
define internal void @f1(ptr %state, i64 %length) alwaysinline {
  call void @f0(ptr %state, i64 %length)
  call void @f0(ptr %state, i64 %length)
  call void @f0(ptr %state, i64 %length)
  call void @f0(ptr %state, i64 %length)
  call void @f0(ptr %state, i64 %length)
  call void @f0(ptr %state, i64 %length)
  call void @f0(ptr %state, i64 %length)
  call void @f0(ptr %state, i64 %length)
  ret void
}
define internal void @f2(ptr %state, i64 %length) alwaysinline {
  call void @f1(ptr %state, i64 %length)
  call void @f1(ptr %state, i64 %length)
  call void @f1(ptr %state, i64 %length)
  call void @f1(ptr %state, i64 %length)
  call void @f1(ptr %state, i64 %length)
  call void @f1(ptr %state, i64 %length)
  call void @f1(ptr %state, i64 %length)
  call void @f1(ptr %state, i64 %length)
  ret void
}
define internal void @f3(ptr %state, i64 %length) alwaysinline {
  call void @f2(ptr %state, i64 %length)
  call void @f2(ptr %state, i64 %length)
  call void @f2(ptr %state, i64 %length)
  call void @f2(ptr %state, i64 %length)
  call void @f2(ptr %state, i64 %length)
  call void @f2(ptr %state, i64 %length)
  call void @f2(ptr %state, i64 %length)
  call void @f2(ptr %state, i64 %length)
  ret void
}

define ptx_kernel void @many(ptr %state, i64 %length) {
  call void @f3(ptr %state, i64 %length)
  call void @f3(ptr %state, i64 %length)
  ret void
}
; check: .entry many(
; check: ld.volatile
; not: bra
; check: mul.lo.s64
