; A count can split a block that is a whole loop.
; passes: recovery
; findings: {"recovers": true}

define void @__warpsmith_panic_0_() noreturn {
  unreachable
}

define ptx_kernel void @shuffles() {
start:
  br label %again
again:
  %word = phi i32 [7, %start], [%other, %again]
  %other = call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 -1, i32 %word, i32 1, i32 31)
  %ends = icmp eq i32 %other, 0
  br i1 %ends, label %panic, label %again
panic:
  call void @__warpsmith_panic_0_()
  unreachable
}
; check: phi i32
; nextln: @llvm.nvvm.vote.ballot.sync
