; A shared array is not zeroed if the block writes all of it before any thread reads it. One of which the
; block writes only half is still zeroed.
; passes: zeroing
; kernel: {"symbol": "fill", "block": [64, 1, 1], "inputs": [["whole", "StaticShared", 256, 4], ["half", "StaticShared", 256, 4]]}

@__warpsmith_shared.whole. = external global [256 x i8], align 16
@__warpsmith_shared.half. = external global [256 x i8], align 16

define ptx_kernel void @fill() {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %i = zext i32 %thread to i64
  %in_whole = getelementptr inbounds i32, ptr @__warpsmith_shared.whole., i64 %i
  %in_half = getelementptr inbounds i32, ptr @__warpsmith_shared.half., i64 %i
  store i32 0, ptr %in_whole
  store i32 0, ptr %in_half
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  store i32 1, ptr %in_whole
  %is_low = icmp ult i64 %i, 32
  br i1 %is_low, label %write, label %read
write:
  store i32 1, ptr %in_half
  br label %read
read:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %a = load i32, ptr %in_whole
  %b = load i32, ptr %in_half
  ret void
}
; not: store i32 0, ptr %in_whole
; check: store i32 0, ptr %in_half
; check: store i32 1, ptr %in_whole
