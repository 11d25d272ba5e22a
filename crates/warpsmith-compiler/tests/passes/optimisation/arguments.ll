; An entry whose blocks are merged has a smaller grid, so it takes the grid that the user asked for as one
; more parameter.
; passes: merge-blocks, arguments
; kernel: {"symbol": "mark", "inputs": [["out", "Exclusive", 4, 4], ["out", "Value", 8, 8]]}
; findings: {"survives_panics": true}

define ptx_kernel void @mark(ptr %out, i64 %length) {
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  store volatile i32 %block, ptr %out
  ret void
}
; check: @mark(ptr $(=%\w+), i64 $(=%\w+), i64 $(blocks=%\w+))
; check: trunc i64 $blocks to i32
; not: call i32 @llvm.nvvm.read.ptx.sreg.nctaid.x()
; check: "guard":[{"grid":0}],"arguments":[0]
