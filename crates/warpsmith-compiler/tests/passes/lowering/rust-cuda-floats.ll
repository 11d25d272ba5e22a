; With `CudaBuilder`'s `ftz`, arithmetic on `f32` flushes subnormals to zero. That on `f64` does not.
; passes: rust-cuda-floats, emit
; job: {"floats": {"no_contraction": false, "flush_subnormals": true, "fast_division": false, "fast_root": false}}

define float @single(float %a, float %b) {
  %sum = fadd float %a, %b
  %quotient = fdiv float %sum, %b
  %root = call float @llvm.sqrt.f32(float %quotient)
  ret float %root
}
; check: add.rn.ftz.f32
; check: div.rn.ftz.f32
; check: sqrt.rn.ftz.f32

define double @double(double %a, double %b) {
  %sum = fadd double %a, %b
  ret double %sum
}
; check: add.rn.f64
