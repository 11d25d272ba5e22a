; A slot of the block that gets each thread's own index is a warning. One that gets the block's is not.
; passes: traps

declare ptr @warpsmith.slot_of(ptr, i32)

define ptx_kernel void @slots(ptr %first, ptr %second) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %differs = call ptr @warpsmith.slot_of(ptr %first, i32 0)
  store i32 %thread, ptr %differs
  %agrees = call ptr @warpsmith.slot_of(ptr %second, i32 0)
  store i32 %block, ptr %agrees
  ret void
}
; check: warning: `Slot::set` keeps one thread's value, and this one differs between threads
; not: warning
