; Tiles overlap by a halo, so each starts `256 - 2 * halo` after the last. That may have either sign, and the guard
; admits the one that real launches have.
; passes: fit
; kernel: {"symbol": "tiles", "inputs": [["a", "ReadOnly", 4, 4], ["a", "Value", 8, 8], ["halo", "Value", 8, 8]]}

define ptx_kernel void @tiles(ptr %a, i64 %length, i64 %halo) {
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %tile = zext i32 %block to i64
  %both = shl i64 %halo, 1
  %step = sub i64 256, %both
  %index = mul i64 %tile, %step
  %place = getelementptr i32, ptr %a, i64 %index
  %value = load volatile i32, ptr %place
  ret void
}
; check: mul
; sameln: i32
; launch: {"name": "a narrow halo", "grid": [100, 1, 1], "block": [256, 1, 1], "params": [0, 30000, 4]}
; check: the guard admits a narrow halo
; launch: {"name": "a huge grid", "grid": [100000000, 1, 1], "block": [256, 1, 1], "params": [0, 30000, 4]}
; check: the guard refuses a huge grid
