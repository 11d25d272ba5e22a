; A write before a barrier survives, although the same thread overwrites it afterwards: another thread
; may read it in between. Where there is no barrier, `noalias` still lets LLVM delete such a write.
; passes: convergence, o3

declare void @llvm.nvvm.barrier.cta.sync.aligned.all(i32)
declare void @unrelated() nounwind willreturn

define void @publish(ptr noalias %slot) {
  store i32 1, ptr %slot
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  store i32 2, ptr %slot
  ret void
}
; check: @publish
; nextln: store i32 1
; nextln: @llvm.nvvm.barrier
; nextln: store i32 2

define void @alone(ptr noalias %slot) {
  store i32 1, ptr %slot
  call void @unrelated()
  store i32 2, ptr %slot
  ret void
}
; check: @alone
; not: store i32 1
