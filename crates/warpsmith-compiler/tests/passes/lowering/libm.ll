; A function of the `libm` crate gives way to the device crate's, if that has one of the same name and
; signature.
; passes: libm
; job: {"replace_libm": true}

declare float @"libm::math::sinf::sinf"(float)
declare float @"libm::math::j0f::j0f"(float)
declare float @"libm::math::cosf::cosf"(float)
declare float @__warpsmith_libm_sinf(float)
declare double @__warpsmith_libm_cosf(double)

define void @waves(float %x) {
  %replaced = call float @"libm::math::sinf::sinf"(float %x)
  %missing = call float @"libm::math::j0f::j0f"(float %x)
  %different = call float @"libm::math::cosf::cosf"(float %x)
  ret void
}
; check: %replaced = call float @__warpsmith_libm_sinf(
; nextln: %missing = call float @"libm::math::j0f::j0f"(
; nextln: %different = call float @"libm::math::cosf::cosf"(
