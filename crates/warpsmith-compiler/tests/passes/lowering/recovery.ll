; Threads count each other at a barrier, and once before a row of shuffles. A loop on an atomic watches the lock.
; passes: recovery
; findings: {"recovers": true}

define void @__warpsmith_panic_0_() noreturn {
  unreachable
}

define ptx_kernel void @waits(ptr %flag, i1 %fails) {
start:
  br i1 %fails, label %panic, label %shuffle
panic:
  call void @__warpsmith_panic_0_()
  unreachable
shuffle:
  %a = call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 -1, i32 7, i32 1, i32 31)
  %b = call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 -1, i32 %a, i32 2, i32 31)
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  br label %spin
spin:
  %seen = load atomic i32, ptr %flag monotonic, align 4
  %is_set = icmp eq i32 %seen, %b
  br i1 %is_set, label %done, label %spin
done:
  ret void
}
; check: @llvm.nvvm.vote.ballot.sync(i32 -1, i1 true)
; check: @llvm.nvvm.shfl.sync
; nextln: @llvm.nvvm.shfl.sync
; check: @llvm.nvvm.barrier.cta.red.popc.aligned.all(i32 0, i1 true)
; not: @llvm.nvvm.barrier.cta.sync
; check: ld.volatile.global.u32 $$0, [__warpsmith_panic_lock]
; check: @llvm.nvvm.exit
