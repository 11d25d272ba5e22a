; A large array is zeroed 16 bytes at a time.
; passes: fills, emit
; regex: WIDE=\.(v4\.b32|v2\.b64)

define void @zero(ptr %array) {
  call void @llvm.memset.p0.i64(ptr align 16 %array, i8 0, i64 256, i1 false)
  ret void
}
; check: zero(
; not: st.b8
; check: st$WIDE
; not: st.b8

; A copy is in words that suit the less aligned of its two sides. The odd bytes come last.
define void @copy(ptr %to, ptr %from, i64 %length) {
  call void @llvm.memcpy.p0.p0.i64(ptr align 16 %to, ptr align 4 %from, i64 %length, i1 false)
  ret void
}
; check: copy(
; not: ld$WIDE
; check: ld.b32
; not: ld$WIDE
; check: st.b8

; So is the rest of a stack slot whose first element has been set.
define void @rest(i64 %index) {
  %array = alloca [256 x i8], align 4
  %second = getelementptr i8, ptr %array, i64 4
  call void @llvm.memset.p0.i64(ptr align 4 %second, i8 0, i64 252, i1 false)
  %place = getelementptr i32, ptr %array, i64 %index
  %value = load volatile i32, ptr %place
  ret void
}
; check: rest(
; check: st.local$WIDE
