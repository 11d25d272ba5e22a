; With `CudaBuilder`'s `fast_div` and `fast_sqrt`, those operations on `f32` are approximate. Those on
; `f64` stay exact.
; passes: rust-cuda-floats, emit
; job: {"floats": {"no_contraction": false, "flush_subnormals": true, "fast_division": true, "fast_root": true}}

define float @single(float %a, float %b) {
  %quotient = fdiv float %a, %b
  %root = call float @llvm.sqrt.f32(float %quotient)
  ret float %root
}
; check: div.full.ftz.f32
; check: sqrt.approx.ftz.f32

define double @double(double %a, double %b) {
  %quotient = fdiv double %a, %b
  %root = call double @llvm.sqrt.f64(double %quotient)
  ret double %root
}
; check: div.rn.f64
; check: sqrt.rn.f64
