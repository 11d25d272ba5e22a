; All lanes of a warp agree on whether their rank is below 64, so a warp operation may depend on that. The
; launch must then have whole warps.
; passes: uniformity

declare i32 @warpsmith.ranked_32(i32)

define ptx_kernel void @two_warps() {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %rank = call i32 @warpsmith.ranked_32(i32 %thread)
  %takes_part = icmp ult i32 %rank, 64
  br i1 %takes_part, label %wait, label %end
wait:
  call void @llvm.nvvm.bar.warp.sync(i32 -1)
  br label %end
end:
  ret void
}
; check: findings of two_warps: {"survives_panics":false,"recovers":false,"whole_warps":true
