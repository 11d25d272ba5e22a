; The one check of a loop that is unrolled 200 times is folded, so LLVM unrolls it to a straight line. It
; keeps each store, although the next overwrites it, because the check between them may fail.
; passes: fold-unrolled-checks, unroll, o3

define internal void @out_of_bounds(i64 %index) noinline noreturn cold {
  call void @report(i64 %index)
  unreachable
}
declare void @report(i64)
declare void @warpsmith.unroll(i64)

define ptx_kernel void @chase(ptr noalias %out, ptr noalias %xs, i64 %length) nounwind {
start:
  br label %loop
loop:
  %trip = phi i64 [0, %start], [%next, %pass]
  %last = phi i64 [0, %start], [%loaded, %pass]
  %has_more = icmp ult i64 %trip, 200
  br i1 %has_more, label %body, label %end
body:
  call void @warpsmith.unroll(i64 0)
  store i64 %trip, ptr %out
  %is_inside = icmp ult i64 %last, %length
  br i1 %is_inside, label %pass, label %panic
pass:
  %element = getelementptr i64, ptr %xs, i64 %last
  %loaded = load i64, ptr %element
  %next = add nuw i64 %trip, 1
  br label %loop
panic:
  call void @out_of_bounds(i64 %last)
  unreachable
end:
  ret void
}
; check: @chase(
; not: br i1
; check: store i64 198, ptr %out
; not: br i1
; check: store i64 199, ptr %out
; not: br i1
; check: ret void
