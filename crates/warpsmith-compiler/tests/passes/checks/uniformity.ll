; A barrier under a condition on the thread's index is refused, even in a function that the kernel calls.
; passes: uniformity

define internal void @meet() {
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  ret void
}

define ptx_kernel void @divergent() {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %is_first = icmp eq i32 %thread, 0
  br i1 %is_first, label %wait, label %end
wait:
  call void @meet()
  br label %end
end:
  ret void
}
; check: error: only some threads of the block may reach a barrier in kernel `test::divergent`
