; The check of `a[(y + 1).min(rows - 1) * columns + x]` is gone, though the last row has none below it.
; passes: fit
; kernel: {"symbol": "below", "inputs": [["a", "ReadOnly", 4, 4], ["a", "Value", 8, 8], ["rows", "Value", 8, 8], ["columns", "Value", 8, 8]]}

declare void @out_of_bounds() noreturn

define ptx_kernel void @below(ptr %a, i64 %length, i64 %rows, i64 %columns) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %x = zext i32 %thread to i64
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %y = zext i32 %block to i64
  %has_column = icmp ult i64 %x, %columns
  %has_row = icmp ult i64 %y, %rows
  %has_element = and i1 %has_column, %has_row
  br i1 %has_element, label %body, label %end
body:
  %next = add i64 %y, 1
  %last = add i64 %rows, -1
  %row = call i64 @llvm.umin.i64(i64 %next, i64 %last)
  %row_start = mul i64 %row, %columns
  %index = add i64 %row_start, %x
  %is_inside = icmp ult i64 %index, %length
  br i1 %is_inside, label %read, label %panic
read:
  %element = getelementptr inbounds i32, ptr %a, i64 %index
  %value = load volatile i32, ptr %element
  br label %end
end:
  ret void
panic:
  call void @out_of_bounds()
  unreachable
}
; check: @below
; not: call void @out_of_bounds
; check: load volatile
; not: call void @out_of_bounds
; launch: {"name": "a whole image", "grid": [30, 1, 1], "block": [128, 1, 1], "params": [0, 3000, 30, 100]}
; check: the guard admits a whole image
; launch: {"name": "a short image", "grid": [30, 1, 1], "block": [128, 1, 1], "params": [0, 2999, 30, 100]}
; check: the guard refuses a short image
