; The compiler cannot see which threads reach a barrier behind a function pointer, so it refuses one.
; passes: uniformity

define internal void @meet() {
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  ret void
}

define internal void @skip() {
  ret void
}

define ptx_kernel void @indirect(i1 %waits) {
  %function = select i1 %waits, ptr @meet, ptr @skip
  call void %function()
  ret void
}
; check: error: kernel `test::indirect` may reach a barrier or warp operation through a function pointer
