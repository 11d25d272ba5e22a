; No guard can vouch for an index that comes from memory, so its check stays in the fitted entry. The
; question of whether the length is at most the block's extent is one that a guard can settle.
; passes: fit
; kernel: {"symbol": "scatter", "inputs": [["out", "Pointer", 4, 4], ["out", "Value", 8, 8]]}

declare void @out_of_bounds() noreturn
declare i1 @warpsmith.known_at_most(i64, i64)

define ptx_kernel void @scatter(ptr %out, i64 %length) {
  %extent = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %threads = zext i32 %extent to i64
  %fits = call i1 @warpsmith.known_at_most(i64 %length, i64 %threads)
  %index = load i64, ptr %out
  %is_inside = icmp ult i64 %index, %length
  br i1 %is_inside, label %write, label %panic
write:
  %element = getelementptr i8, ptr %out, i64 %index
  store i1 %fits, ptr %element
  ret void
panic:
  call void @out_of_bounds()
  unreachable
}
; check: br i1 %is_inside
; check: store i1 true
; check: call void @out_of_bounds()
; check: "fitted":{"symbol":"scatter$$fitted","guard":[{"block":0},{"size":1},{"op":["sub",0,1]}]}
