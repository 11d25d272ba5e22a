; A fitted entry takes it for granted that the launch has a thread for each element, and its guard refuses
; a launch that has too few. No guard can answer a question about a number that comes from memory.
; passes: cover
; kernel: {"symbol": "ask", "inputs": [["out", "Exclusive", 8, 4], ["out", "Value", 8, 8]]}

declare i1 @warpsmith.known_at_most(i64, i64)

define ptx_kernel void @ask(ptr %out, i64 %length) {
  %extent = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %threads = zext i32 %extent to i64
  %loaded = load i64, ptr %out
  %covers = call i1 @warpsmith.known_at_most(i64 %length, i64 %threads)
  store volatile i1 %covers, ptr %out
  %covers_loaded = call i1 @warpsmith.known_at_most(i64 %loaded, i64 %threads)
  store volatile i1 %covers_loaded, ptr %out
  ret void
}
; check: store volatile i1 true
; check: store volatile i1 false
; launch: {"name": "enough threads", "grid": [1, 1, 1], "block": [128, 1, 1], "params": [0, 128]}
; check: the guard admits enough threads
; launch: {"name": "too few threads", "grid": [1, 1, 1], "block": [128, 1, 1], "params": [0, 129]}
; check: the guard refuses too few threads
