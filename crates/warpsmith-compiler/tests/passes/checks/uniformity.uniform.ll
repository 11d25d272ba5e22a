; A barrier under a condition on the block's index is accepted. A thread that panics may simply exit only
; in a kernel where none waits for another.
; passes: uniformity

define ptx_kernel void @by_block() {
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %is_first = icmp eq i32 %block, 0
  br i1 %is_first, label %wait, label %end
wait:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  br label %end
end:
  ret void
}
; check: findings of by_block: {"survives_panics":false,"recovers":false,"whole_warps":false

define ptx_kernel void @counting(ptr %counter) {
  %old = atomicrmw add ptr %counter, i32 1 monotonic
  ret void
}
; check: findings of counting: {"survives_panics":true

define ptx_kernel void @spinning(ptr %flag) {
  br label %wait
wait:
  %state = load atomic i32, ptr %flag acquire, align 4
  %is_clear = icmp eq i32 %state, 0
  br i1 %is_clear, label %wait, label %end
end:
  ret void
}
; check: findings of spinning: {"survives_panics":false
