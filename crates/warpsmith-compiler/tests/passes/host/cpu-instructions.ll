; passes: cpu-instructions
define void @helper(<4 x float> %a, float %x, ptr %at) {
  call <4 x float> @llvm.x86.sse.min.ps(<4 x float> %a, <4 x float> %a)
  call i64 @llvm.x86.rdtsc()
  call float asm inteldialect "sqrtss $0, $0", "=&x,0,~{dirflag}"(float %x)
  call void asm sideeffect inteldialect "int3", "~{dirflag}"()
  call void asm sideeffect "", "r,~{memory},~{dirflag}"(ptr %at)
  ret void
}
; check: @helper
; nextln: @x86.sse.min.ps(
; nextln: @"Instruction x86.rdtsc "(
; nextln: @llvm.sqrt.f32(float %x)
; nextln: @"Instruction int3 "(
; nextln: asm sideeffect "", "r,~{memory}"(ptr %at)
; check: define linkonce_odr <4 x float> @x86.sse.min.ps(
; check: fcmp olt float
