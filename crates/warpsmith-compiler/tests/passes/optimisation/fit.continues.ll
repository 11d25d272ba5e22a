; Seven edges bring a tested index and an eighth its half, so the check on the result is gone.
; passes: fit
; kernel: {"symbol": "skips", "inputs": [["a", "ReadOnly", 4, 4], ["a", "Value", 8, 8]]}

declare void @out_of_bounds() noreturn

define ptx_kernel void @skips(ptr %a, i64 %length) {
entry:
  %i = load volatile i64, ptr %a
  %has_work = icmp ult i64 %i, %length
  br i1 %has_work, label %test0, label %end
test0:
  %skips0 = load volatile i1, ptr %a
  br i1 %skips0, label %join, label %test1
test1:
  %skips1 = load volatile i1, ptr %a
  br i1 %skips1, label %join, label %test2
test2:
  %skips2 = load volatile i1, ptr %a
  br i1 %skips2, label %join, label %test3
test3:
  %skips3 = load volatile i1, ptr %a
  br i1 %skips3, label %join, label %test4
test4:
  %skips4 = load volatile i1, ptr %a
  br i1 %skips4, label %join, label %test5
test5:
  %skips5 = load volatile i1, ptr %a
  br i1 %skips5, label %join, label %test6
test6:
  %skips6 = load volatile i1, ptr %a
  br i1 %skips6, label %join, label %halve
halve:
  %half = lshr i64 %i, 1
  store volatile i32 0, ptr %a
  br label %join
join:
  %index = phi i64 [%i, %test0], [%i, %test1], [%i, %test2], [%i, %test3], [%i, %test4],
    [%i, %test5], [%i, %test6], [%half, %halve]
  %is_inside = icmp ult i64 %index, %length
  br i1 %is_inside, label %end, label %panic
end:
  ret void
panic:
  call void @out_of_bounds()
  unreachable
}
; check: @skips
; not: call void @out_of_bounds
