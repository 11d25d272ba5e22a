; A sum that may wrap stays hidden from the back end, even under a product that cannot. The product is
; left in sight.
; passes: narrow-indices

define void @scaled(ptr %p, i32 %i, i32 %width) {
  %next = add i32 %i, 1
  %row = mul nuw nsw i32 %next, %width
  %index = zext i32 %row to i64
  %element = getelementptr inbounds i32, ptr %p, i64 %index
  store i32 1, ptr %element
  ret void
}
; check: @scaled
; check: $(hidden=%\w+) = call i32 @llvm.expect.i32(i32 %next,
; check: %row = mul nuw nsw i32 $hidden, %width
; check: zext i32 %row to i64

; This product cannot wrap as a signed number, but can as an unsigned one.
define void @half_promised(ptr %p, i32 %i, i32 %width) {
  %row = mul nsw i32 %i, %width
  %index = zext i32 %row to i64
  %element = getelementptr inbounds i32, ptr %p, i64 %index
  store i32 1, ptr %element
  ret void
}
; check: @half_promised
; check: $(hidden=%\w+) = call i32 @llvm.expect.i32(i32 %row,
; check: zext i32 $hidden to i64
