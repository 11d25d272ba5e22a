; A rank below 48 splits a warp, so no warp operation may depend on that. A rank below 64 splits only the
; block, which is still too much for a barrier.
; passes: uniformity

declare i32 @warpsmith.ranked_32(i32)

define ptx_kernel void @split_warp() {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %rank = call i32 @warpsmith.ranked_32(i32 %thread)
  %takes_part = icmp ult i32 %rank, 48
  br i1 %takes_part, label %wait, label %end
wait:
  call void @llvm.nvvm.bar.warp.sync(i32 -1)
  br label %end
end:
  ret void
}
; check: error: only some lanes of the warp may reach a warp operation in kernel `test::split_warp`

define ptx_kernel void @split_block() {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %rank = call i32 @warpsmith.ranked_32(i32 %thread)
  %takes_part = icmp ult i32 %rank, 64
  br i1 %takes_part, label %wait, label %end
wait:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  br label %end
end:
  ret void
}
; check: error: only some threads of the block may reach a barrier in kernel `test::split_block`
