; The blocks of a kernel that may panic are not merged: a thread that panicked in one would skip the others.
; passes: merge-blocks
; kernel: {"symbol": "mark", "inputs": [["out", "Exclusive", 4, 4], ["out", "Value", 8, 8]]}
; findings: {"survives_panics": true}

declare void @out_of_bounds() noreturn

define ptx_kernel void @mark(ptr %out, i64 %length) {
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %index = zext i32 %block to i64
  %is_inside = icmp ult i64 %index, %length
  br i1 %is_inside, label %read, label %panic
read:
  %element = getelementptr inbounds i32, ptr %out, i64 %index
  %value = load volatile i32, ptr %element
  ret void
panic:
  call void @out_of_bounds()
  unreachable
}
; check: @mark
; not: "merges"
