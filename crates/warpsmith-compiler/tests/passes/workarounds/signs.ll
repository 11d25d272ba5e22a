; A change of sign whose bits can be seen is made by an integer instruction, which treats a NaN like any
; other value. One that only feeds arithmetic keeps the float instruction.
; passes: signs, emit

define float @negate(float %x) {
  %negated = fneg float %x
  ret float %negated
}
; check: negate(
; not: neg.f32
; check: xor.b32 $(=.*), 0x80000000;

define double @magnitude(double %x) {
  %magnitude = call double @llvm.fabs.f64(double %x)
  ret double %magnitude
}
; check: magnitude(
; not: abs.f64
; check: and.b64 $(=.*), 0x7fffffffffffffff;

define float @distance(float %x, float %y) {
  %magnitude = call float @llvm.fabs.f32(float %x)
  %sum = fadd float %magnitude, %y
  ret float %sum
}
; check: distance(
; check: abs.f32
