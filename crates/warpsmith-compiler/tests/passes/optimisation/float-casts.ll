; `x as u32` is one conversion, which saturates by itself.
; passes: float-casts, emit

define i32 @word(float %x) {
  %cast = call i32 @llvm.fptoui.sat.i32.f32(float %x)
  ret i32 %cast
}
; check: word(
; not: setp
; check: cvt.rzi.u32.f32
; not: setp
; not: selp

; A cast to a narrower type is then clamped to that type.
define i8 @byte(float %x) {
  %cast = call i8 @llvm.fptosi.sat.i8.f32(float %x)
  ret i8 %cast
}
; check: byte(
; check: cvt.rzi.s32.f32
; check: min.s32 $(=.*), 127;
; check: max.s32 $(=.*), -128;

; With 64 bits on either side, the conversion does not make a NaN 0, so a test does.
define i64 @long(float %x) {
  %cast = call i64 @llvm.fptosi.sat.i64.f32(float %x)
  ret i64 %cast
}
; check: long(
; unordered: cvt.rzi.s64.f32
; unordered: setp.$(=nan|num).f32
; check: selp.b64
