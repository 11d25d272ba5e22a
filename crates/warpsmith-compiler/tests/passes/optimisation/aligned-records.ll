; A record of four floats is loaded in one piece. A record of three floats is still loaded in three.
; passes: aligned-records, o3, emit
; kernel: {"symbol": "sum", "inputs": [["quads", "ReadOnly", 16, 4], ["quads", "Value", 8, 8], ["triples", "ReadOnly", 12, 4], ["triples", "Value", 8, 8], ["out", "Exclusive", 4, 4], ["out", "Value", 8, 8]]}

define ptx_kernel void @sum(ptr %quads, i64 %n, ptr %triples, i64 %m, ptr %out, i64 %length) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %i = zext i32 %thread to i64
  %quad = getelementptr inbounds [4 x float], ptr %quads, i64 %i
  %four = load <4 x float>, ptr %quad, align 4
  store volatile <4 x float> %four, ptr %out, align 16
  %triple = getelementptr inbounds [3 x float], ptr %triples, i64 %i
  %three = load <3 x float>, ptr %triple, align 4
  store volatile <3 x float> %three, ptr %out, align 16
  ret void
}
; regex: WIDE=ld\.global\.(v4\.b32|v2\.b64)
; check: $WIDE
; check: ld.global.b32
; check: ld.global.b32
; check: ld.global.b32
