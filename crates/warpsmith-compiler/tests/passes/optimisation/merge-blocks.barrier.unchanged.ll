; The blocks of a kernel whose threads wait for each other are not merged.
; passes: merge-blocks
; kernel: {"symbol": "mark", "inputs": [["out", "Exclusive", 4, 4], ["out", "Value", 8, 8]]}
; findings: {"survives_panics": true}

define ptx_kernel void @mark(ptr %out, i64 %length) {
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  store volatile i32 %block, ptr %out
  ret void
}
; check: @mark
; not: "merges"
