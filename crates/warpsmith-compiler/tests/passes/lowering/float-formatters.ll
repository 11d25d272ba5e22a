; The device crate's formatter takes the uses and the name of `core`'s. That of a reference stays.
; passes: float-formatters

@table = constant ptr @"<f32 as core::fmt::Debug>::fmt"

define i1 @"<f32 as core::fmt::Debug>::fmt"(ptr %value, ptr %large) {
  ret i1 true
}

define i1 @"<&f32 as core::fmt::Debug>::fmt"(ptr %reference, ptr %formatter) {
  ret i1 true
}

define i1 @__warpsmith_format_float_f32_Debug(ptr %value, ptr %small) {
  ret i1 false
}
; check: @table = constant ptr @"<f32 as core::fmt::Debug>::fmt"
; not: %large
; check: define i1 @"<&f32 as core::fmt::Debug>::fmt"(ptr %reference,
; check: define i1 @"<f32 as core::fmt::Debug>::fmt"(ptr %value, ptr %small)
