; passes: std
declare float @tanf(float)
declare float @_ZN4libm4math4sqrt5sqrtf17h0123456789abcdefE(float)
declare void @_ZN3std2io5stdio6_print17h0123456789abcdefE(ptr, ptr)
declare i32 @memcmp(ptr, ptr, i64)
declare double @__warpsmith_libm_sin(double)
declare float @__warpsmith_libm_tanf(float)
declare float @__warpsmith_libm_sqrtf(float)
declare float @__warpsmith_libm_floorf(float)
declare void @__warpsmith_print(ptr, ptr)

define void @helper(float %x, double %y, ptr %text) {
  call double @llvm.sin.f64(double %y)
  call float @tanf(float %x)
  call float @_ZN4libm4math4sqrt5sqrtf17h0123456789abcdefE(float %x)
  call float @llvm.floor.f32(float %x)
  call void @_ZN3std2io5stdio6_print17h0123456789abcdefE(ptr %text, ptr %text)
  call i32 @memcmp(ptr %text, ptr %text, i64 3)
  ret void
}
; check: @helper
; nextln: @__warpsmith_libm_sin(
; nextln: @__warpsmith_libm_tanf(
; nextln: @__warpsmith_libm_sqrtf(
; nextln: @llvm.floor.f32(
; nextln: @__warpsmith_print(
; check: define linkonce_odr i32 @memcmp(
