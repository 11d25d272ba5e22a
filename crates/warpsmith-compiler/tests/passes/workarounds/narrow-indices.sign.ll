; `a[i]` and `a[i + 1]` share one extension, though only the first index is known not to be negative.
; passes: narrow-indices

define void @pair(ptr %a, i32 %x, i32 %y) {
  %i = add nsw i32 %x, %y
  %first = zext nneg i32 %i to i64
  %left = getelementptr i32, ptr %a, i64 %first
  store i32 0, ptr %left
  %next = add nsw i32 %i, 1
  %second = sext i32 %next to i64
  %right = getelementptr i32, ptr %a, i64 %second
  store i32 0, ptr %right
  ret void
}
; not: zext
; check: sext i32
; not: zext
; not: sext
