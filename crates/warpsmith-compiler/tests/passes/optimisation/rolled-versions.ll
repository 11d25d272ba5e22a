; A long `unroll!` is followed in the version of the loop without checks, and not in the one that keeps them.
; passes: bounds, rolled-versions, unroll

define internal void @out_of_bounds(i64 %index) noinline noreturn cold {
  call void @report(i64 %index)
  unreachable
}
declare void @report(i64)
declare void @warpsmith.unroll(i64)

define ptx_kernel void @read(ptr noalias %out, ptr noalias %xs, i64 %length, i64 %offset) nounwind {
start:
  br label %loop
loop:
  %trip = phi i64 [0, %start], [%next, %pass]
  %has_more = icmp ult i64 %trip, 200
  br i1 %has_more, label %body, label %end
body:
  call void @warpsmith.unroll(i64 0)
  store i64 %trip, ptr %out
  %place = add i64 %offset, %trip
  %is_inside = icmp ult i64 %place, %length
  br i1 %is_inside, label %pass, label %panic
pass:
  %element = getelementptr i64, ptr %xs, i64 %place
  %loaded = load i64, ptr %element
  %next = add nuw i64 %trip, 1
  br label %loop
panic:
  call void @out_of_bounds(i64 %place)
  unreachable
end:
  ret void
}
; check: !"llvm.loop.unroll.full"
; check: !"llvm.loop.unroll.disable"
