; A kernel in which nothing can panic pays nothing.
; passes: recovery
; findings: {"recovers": true}

define ptx_kernel void @waits() {
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  ret void
}
