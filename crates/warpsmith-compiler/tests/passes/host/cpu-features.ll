; passes: cpu-features
@_ZN10std_detect6detect5cache5CACHE17h0123456789abcdefE = external global [3 x i64]
@_ZN4sha25shani7STORAGE17h0123456789abcdefE = global i8 -1
@_ZN3app7STORAGE17h0123456789abcdefE = global i8 -1
declare i128 @_ZN10std_detect6detect5cache21detect_and_initialize17h0123456789abcdefE()
declare i1 @_ZN4sha25shani8init_get10init_inner17h0123456789abcdefE()

define i128 @helper(ptr %out) {
  %cached = load atomic i64, ptr @_ZN10std_detect6detect5cache5CACHE17h0123456789abcdefE monotonic, align 8
  %answer = load atomic i8, ptr @_ZN4sha25shani7STORAGE17h0123456789abcdefE monotonic, align 1
  %leaf = call i32 asm "cpuid", "={ax}"()
  store i32 %leaf, ptr %out
  %found = call i128 @_ZN10std_detect6detect5cache21detect_and_initialize17h0123456789abcdefE()
  ret i128 %found
}

define i8 @has_its_own_storage() {
  %own = load atomic i8, ptr @_ZN3app7STORAGE17h0123456789abcdefE monotonic, align 1
  ret i8 %own
}
; check: @no_features = private constant
; check: @helper
; nextln: ptr @no_features
; nextln: ptr @no_features1
; nextln: store i32 0, ptr %out
; nextln: ret i128 0
; check: @has_its_own_storage
; nextln: ptr @_ZN3app7STORAGE17h0123456789abcdefE
