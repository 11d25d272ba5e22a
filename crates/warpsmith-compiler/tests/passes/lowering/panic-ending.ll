; A thread that panics just exits if no other thread of its kernel can be waiting for it.
; passes: panic-ending, o3
; findings: {"survives_panics": true}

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
; not: @llvm.trap
; check: call void @llvm.nvvm.exit()
; not: @llvm.trap
