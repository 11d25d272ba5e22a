; Two neighbouring floats at the start of a row are aligned for one load. The guard refuses a launch whose
; buffer or rows are not aligned so.
; passes: aligned-runs
; kernel: {"symbol": "pairs", "inputs": [["a", "ReadOnly", 4, 4], ["a", "Value", 8, 8], ["columns", "Value", 8, 8]]}

define ptx_kernel void @pairs(ptr %a, i64 %length, i64 %columns) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %i = zext i32 %thread to i64
  %index = mul i64 %i, %columns
  %first = getelementptr inbounds float, ptr %a, i64 %index
  %x = load float, ptr %first, align 4
  %second = getelementptr inbounds i8, ptr %first, i64 4
  %y = load float, ptr %second, align 4
  ret void
}
; check: load float, ptr %first, align 8
; check: load float, ptr %second, align 4
; launch: {"name": "even rows", "grid": [1, 1, 1], "block": [128, 1, 1], "params": [4096, 1280, 10]}
; check: the guard admits even rows
; launch: {"name": "odd rows", "grid": [1, 1, 1], "block": [128, 1, 1], "params": [4096, 1408, 11]}
; check: the guard refuses odd rows
; launch: {"name": "a misaligned buffer", "grid": [1, 1, 1], "block": [128, 1, 1], "params": [4100, 1280, 10]}
; check: the guard refuses a misaligned buffer
