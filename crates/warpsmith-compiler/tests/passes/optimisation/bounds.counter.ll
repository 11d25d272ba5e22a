; In `a[i + k * step] - b[k]`, the check on the bare counter is moved out too, and is not taken for the loop's end.
; passes: bounds

declare void @out_of_bounds() noreturn

define void @strided(i64 %a_length, i64 %b_length, i64 %i, i64 %step, i64 %count) {
start:
  br label %loop
loop:
  %k = phi i64 [0, %start], [%next, %latch]
  %has_more = icmp ult i64 %k, %count
  br i1 %has_more, label %first, label %end
first:
  %distance = mul i64 %k, %step
  %index = add i64 %i, %distance
  %is_in_a = icmp ult i64 %index, %a_length
  br i1 %is_in_a, label %second, label %panic
second:
  %is_in_b = icmp ult i64 %k, %b_length
  br i1 %is_in_b, label %latch, label %panic
latch:
  %next = add nuw i64 %k, 1
  br label %loop
panic:
  call void @out_of_bounds()
  unreachable
end:
  ret void
}
; check: br i1 true, label %second, label %panic
; check: br i1 true, label %latch, label %panic
