; Both checks of `a[i * len..(i + 1) * len]` are gone, and a launch with a row for each `i` passes the guard.
; passes: fit
; kernel: {"symbol": "rows", "inputs": [["a", "ReadOnly", 4, 4], ["a", "Value", 8, 8], ["rows", "Value", 8, 8], ["len", "Value", 8, 8]]}

declare void @out_of_bounds() noreturn

define ptx_kernel void @rows(ptr %a, i64 %length, i64 %rows, i64 %len) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %i = zext i32 %thread to i64
  %has_row = icmp ult i64 %i, %rows
  br i1 %has_row, label %slice, label %end
slice:
  %from = mul i64 %i, %len
  %next = add i64 %i, 1
  %to = mul i64 %next, %len
  %is_reversed = icmp ult i64 %to, %from
  br i1 %is_reversed, label %panic, label %ordered
ordered:
  %is_past = icmp ugt i64 %to, %length
  br i1 %is_past, label %panic, label %read
read:
  %row = getelementptr inbounds i32, ptr %a, i64 %from
  %value = load volatile i32, ptr %row
  br label %end
end:
  ret void
panic:
  call void @out_of_bounds()
  unreachable
}
; check: @rows
; not: call void @out_of_bounds
; check: load volatile
; not: call void @out_of_bounds
; launch: {"name": "spare threads", "grid": [1, 1, 1], "block": [128, 1, 1], "params": [0, 700, 100, 7]}
; check: the guard admits spare threads
; launch: {"name": "a short last row", "grid": [1, 1, 1], "block": [128, 1, 1], "params": [0, 699, 100, 7]}
; check: the guard refuses a short last row
; launch: {"name": "a product that wraps", "grid": [1, 1, 1], "block": [128, 1, 1], "params": [0, 700, 2, 9223372036854775808]}
; check: the guard refuses a product that wraps
