; A group of lanes may form under any condition, but its lanes must not part before an operation on it.
; passes: uniformity

define ptx_kernel void @together() {
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.laneid()
  %takes_part = icmp ult i32 %lane, 5
  br i1 %takes_part, label %wait, label %end
wait:
  %group = call i32 @llvm.nvvm.activemask()
  call void @llvm.nvvm.bar.warp.sync(i32 %group)
  br label %end
end:
  ret void
}
; not: test::together

define ptx_kernel void @parted() {
  %group = call i32 @llvm.nvvm.activemask()
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.laneid()
  %takes_part = icmp ult i32 %lane, 5
  br i1 %takes_part, label %wait, label %end
wait:
  call void @llvm.nvvm.bar.warp.sync(i32 %group)
  br label %end
end:
  ret void
}
; check: error: only some lanes of a group may reach an operation on it in kernel `test::parted`
; not: error
