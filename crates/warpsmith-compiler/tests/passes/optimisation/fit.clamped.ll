; In `for d in -r..=r { a[(x + d).clamp(0, w - 1) as usize] }`, the check is gone. The guard compares the
; width with the length.
; passes: inclusive-ranges, fit
; kernel: {"symbol": "blur", "inputs": [["a", "ReadOnly", 4, 4], ["a", "Value", 8, 8], ["w", "Value", 4, 4], ["r", "Value", 4, 4]]}

declare void @out_of_bounds() noreturn

define ptx_kernel void @blur(ptr %a, i64 %length, i32 %w, i32 %r) {
start:
  %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %first = sub i32 0, %r
  %last = add i32 %w, -1
  br label %test
test:
  %d = phi i32 [%first, %start], [%next, %read]
  %is_done = phi i1 [false, %start], [%is_last, %read]
  %is_past = icmp sgt i32 %d, %r
  %leaves = select i1 %is_done, i1 true, i1 %is_past
  br i1 %leaves, label %end, label %body
body:
  %is_last = icmp sge i32 %d, %r
  %stepped = add i32 %d, 1
  %next = select i1 %is_last, i32 %d, i32 %stepped
  %is_ordered = icmp sge i32 %last, 0
  br i1 %is_ordered, label %clamp, label %panic
clamp:
  %sum = add i32 %x, %d
  %is_negative = icmp slt i32 %sum, 0
  %at_most = call i32 @llvm.smin.i32(i32 %sum, i32 %last)
  %clamped = select i1 %is_negative, i32 0, i32 %at_most
  %index = sext i32 %clamped to i64
  %is_inside = icmp ult i64 %index, %length
  br i1 %is_inside, label %read, label %panic
read:
  %element = getelementptr inbounds i32, ptr %a, i64 %index
  %value = load volatile i32, ptr %element
  br label %test
end:
  ret void
panic:
  call void @out_of_bounds()
  unreachable
}
; check: @blur
; not: call void @out_of_bounds
; check: load volatile
; not: call void @out_of_bounds
; launch: {"name": "a whole row", "grid": [1, 1, 1], "block": [128, 1, 1], "params": [0, 100, 100, 3]}
; check: the guard admits a whole row
; launch: {"name": "a short row", "grid": [1, 1, 1], "block": [128, 1, 1], "params": [0, 99, 100, 3]}
; check: the guard refuses a short row
; launch: {"name": "no width", "grid": [1, 1, 1], "block": [128, 1, 1], "params": [0, 100, 0, 3]}
; check: the guard refuses no width
; launch: {"name": "a range that ends at the greatest i32", "grid": [1, 1, 1], "block": [128, 1, 1], "params": [0, 100, 100, 2147483647]}
; check: the guard refuses a range that ends at the greatest i32
