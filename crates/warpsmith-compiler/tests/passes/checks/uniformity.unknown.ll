; An intrinsic that the table of operations lacks might be a barrier, so only an unsafe kernel may use it.
; passes: uniformity
; kernel: {"symbol": "trusted", "is_unsafe": true}
; kernel: {"symbol": "safe"}

define ptx_kernel void @trusted() {
  call void @llvm.nvvm.barrier.cta.sync.all(i32 0)
  ret void
}
; not: test::trusted

define ptx_kernel void @safe() {
  call void @llvm.nvvm.barrier.cta.sync.all(i32 0)
  ret void
}
; check: error: kernel `test::safe` is safe, but uses `llvm.nvvm.barrier.cta.sync.all`
; not: error
