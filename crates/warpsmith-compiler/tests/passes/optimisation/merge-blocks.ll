; Each block of a short kernel does the work of four, but not that of a block beyond the grid's end.
; passes: merge-blocks, o3
; kernel: {"symbol": "mark", "inputs": [["out", "Exclusive", 4, 4], ["out", "Value", 8, 8]]}
; findings: {"survives_panics": true}

define ptx_kernel void @mark(ptr %out, i64 %length) {
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  store volatile i32 %block, ptr %out
  ret void
}
; check: $(blocks=%[\w.]+) = $(=.*)@llvm.nvvm.read.ptx.sreg.nctaid.x()
; check: icmp $(=.*)$blocks
; check: store volatile
; check: icmp $(=.*)$blocks
; check: store volatile
; check: icmp $(=.*)$blocks
; check: store volatile
; check: icmp $(=.*)$blocks
; check: store volatile
; not: store volatile
; check: "merges":{"axis":0,"blocks":4}
