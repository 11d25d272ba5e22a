; A sum that the `half` crate does in `f32`, between its own conversions, becomes one instruction.
; passes: halves, o3

declare float @"half::binary16::arch::f16_to_f32_fallback"(i16)
declare i16 @"half::binary16::arch::f32_to_f16_fallback"(float)

define i16 @add(i16 %a, i16 %b) {
  %wide_a = call float @"half::binary16::arch::f16_to_f32_fallback"(i16 %a)
  %wide_b = call float @"half::binary16::arch::f16_to_f32_fallback"(i16 %b)
  %wide_sum = fadd float %wide_a, %wide_b
  %sum = call i16 @"half::binary16::arch::f32_to_f16_fallback"(float %wide_sum)
  ret i16 %sum
}
; check: @add
; not: call
; check: fadd half
; not: call
; check: ret i16
