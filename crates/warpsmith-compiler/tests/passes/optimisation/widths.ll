; Arithmetic on extended numbers is done in 32 bits where the result is sure to fit.
; passes: widths

define i64 @fits(i32 %a, i32 %b) {
  %wide_a = zext nneg i32 %a to i64
  %wide_b = zext nneg i32 %b to i64
  %sum = add i64 %wide_a, %wide_b
  ret i64 %sum
}
; check: $(sum=%\w+) = add nuw i32 %a, %b
; nextln: $(wide=%\w+) = zext i32 $sum to i64
; nextln: ret i64 $wide

; Each of these may use all 32 bits, so their sum may need 33.
define i64 @may_carry(i32 %a, i32 %b) {
  %wide_a = zext i32 %a to i64
  %wide_b = zext i32 %b to i64
  %sum = add i64 %wide_a, %wide_b
  ret i64 %sum
}
; check: @may_carry
; check: %sum = add i64 %wide_a, %wide_b
