; An instruction that the architecture lacks is an error that names the first one to have it. So is a
; function that LLVM would take from a C library.
; passes: target

define ptx_kernel void @modern(float %x) {
  call void asm sideeffect "bar.sync 0;", ""()
  call void asm sideeffect "cp.async.commit_group;", ""()
  %sine = call float @llvm.sin.f32(float %x)
  ret void
}
; not: error
; check: error: sm_75 has no `cp.async
; check: #[kernel(arch = "sm_80")]
; check: error: the GPU has no instruction for `sin`
