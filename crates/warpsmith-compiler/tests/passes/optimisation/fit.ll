; In a fitted entry, a bounds check on the thread's index is gone. The guard, which the runtime tests
; once for the launch, compares the block's extent with the length in its place.
; passes: fit
; kernel: {"symbol": "clear", "inputs": [["out", "Exclusive", 4, 4], ["out", "Value", 8, 8]]}

declare void @out_of_bounds() noreturn

define ptx_kernel void @clear(ptr %out, i64 %length) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %i = zext i32 %thread to i64
  %is_inside = icmp ult i64 %i, %length
  br i1 %is_inside, label %write, label %panic
write:
  %element = getelementptr i32, ptr %out, i64 %i
  store i32 0, ptr %element
  ret void
panic:
  call void @out_of_bounds()
  unreachable
}
; check: @clear
; not: br
; check: store i32 0
; not: call void @out_of_bounds
; launch: {"name": "an element for each thread", "grid": [1, 1, 1], "block": [128, 1, 1], "params": [0, 128]}
; check: the guard admits an element for each thread
; launch: {"name": "one element too few", "grid": [1, 1, 1], "block": [128, 1, 1], "params": [0, 127]}
; check: the guard refuses one element too few
