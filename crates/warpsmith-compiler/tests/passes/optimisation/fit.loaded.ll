; In `out[indices[i]]`, the check of `i` is gone. No guard can vouch for the index that comes from memory,
; so its check stays.
; passes: fit
; kernel: {"symbol": "scatter", "inputs": [["indices", "ReadOnly", 4, 4], ["indices", "Value", 8, 8], ["out", "Exclusive", 4, 4], ["out", "Value", 8, 8]]}

declare void @out_of_bounds() noreturn

define ptx_kernel void @scatter(ptr %indices, i64 %count, ptr %out, i64 %length) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %i = zext i32 %thread to i64
  %has_index = icmp ult i64 %i, %count
  br i1 %has_index, label %read, label %panic
read:
  %place = getelementptr i32, ptr %indices, i64 %i
  %loaded = load i32, ptr %place
  %index = zext i32 %loaded to i64
  %is_inside = icmp ult i64 %index, %length
  br i1 %is_inside, label %write, label %panic
write:
  %element = getelementptr i32, ptr %out, i64 %index
  store i32 0, ptr %element
  ret void
panic:
  call void @out_of_bounds()
  unreachable
}
; check: @scatter
; not: br
; check: %loaded = load i32
; check: br i1
; check: store i32 0
; check: call void @out_of_bounds()
; launch: {"name": "a short output", "grid": [1, 1, 1], "block": [128, 1, 1], "params": [0, 128, 0, 1]}
; check: the guard admits a short output
