; A thread that panics traps if others may be waiting for it, since they would otherwise hang.
; passes: panic-ending, o3
; findings: {"survives_panics": false}

declare i1 @panic.exits()

define ptx_kernel void @fail() {
  %exits = call i1 @panic.exits()
  br i1 %exits, label %exit, label %trap
exit:
  call void @llvm.nvvm.exit()
  unreachable
trap:
  call void @llvm.trap()
  unreachable
}
; not: @llvm.nvvm.exit
; check: call void @llvm.trap()
; not: @llvm.nvvm.exit
