; One test before a loop chooses between a version without its bounds check and a copy that keeps it.
; passes: bounds

declare void @out_of_bounds() noreturn

define void @clear(ptr %out, i64 %length, i64 %offset, i64 %count) {
start:
  br label %loop
loop:
  %index = phi i64 [0, %start], [%next, %write]
  %has_more = icmp ult i64 %index, %count
  br i1 %has_more, label %body, label %end
body:
  %place = add i64 %offset, %index
  %is_inside = icmp ult i64 %place, %length
  br i1 %is_inside, label %write, label %panic
write:
  %element = getelementptr i32, ptr %out, i64 %place
  store i32 0, ptr %element
  %next = add nuw i64 %index, 1
  br label %loop
panic:
  call void @out_of_bounds()
  unreachable
end:
  ret void
}
; regex: VALUE=%\w+
; check: br i1 $VALUE, label %loop, label $VALUE
; check: br i1 true, label %write, label %panic
; check: $(is_inside=$VALUE) = icmp ult i64 $VALUE, %length
; nextln: br i1 $is_inside, label $VALUE, label %panic

; A loop with a barrier is not copied, since threads could then wait in different versions.
define void @together(i64 %length, i64 %offset, i64 %count) {
start:
  br label %loop
loop:
  %index = phi i64 [0, %start], [%next, %wait]
  %has_more = icmp ult i64 %index, %count
  br i1 %has_more, label %body, label %end
body:
  %place = add i64 %offset, %index
  %is_inside = icmp ult i64 %place, %length
  br i1 %is_inside, label %wait, label %panic
wait:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %next = add nuw i64 %index, 1
  br label %loop
panic:
  call void @out_of_bounds()
  unreachable
end:
  ret void
}
; check: @together
; check: br i1 %is_inside, label %wait, label %panic
; check: call void @llvm.nvvm.barrier
; not: call void @llvm.nvvm.barrier
