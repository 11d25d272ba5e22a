; passes: aliases
@format_usize = alias i1 (ptr), ptr @format_u64

define i1 @format_u64(ptr %value) {
  ret i1 false
}

define ptr @helper() {
  ret ptr @format_usize
}
; not: alias
; check: ret ptr @format_usize
; check: define linkonce_odr i1 @format_usize(ptr %0)
; nextln: call i1 @format_u64(ptr %0)
