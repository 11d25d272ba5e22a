; A barrier is deleted if no access to memory comes between it and the one before it, or the kernel's start.
; passes: barriers

define ptx_kernel void @safe(ptr %slot) {
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  store i32 1, ptr %slot
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %value = load i32, ptr %slot
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  ret void
}
; check: @safe
; nextln: store i32 1
; nextln: @llvm.nvvm.barrier
; nextln: load i32
; nextln: @llvm.nvvm.barrier
; nextln: ret void

; The caller of any other function may have accessed memory, so its first barrier stays.
define void @helper() {
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  ret void
}
; check: @helper
; nextln: @llvm.nvvm.barrier
; nextln: ret void
