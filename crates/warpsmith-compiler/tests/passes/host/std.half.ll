; passes: std
declare i16 @"_ZN60_$LT$half..bfloat..bf16$u20$as$u20$core..ops..arith..Add$GT$3add17h0123456789abcdefE"(i16, i16)

define i16 @__warpsmith_half_bf16_add(i16 %a, i16 %b) {
  ret i16 %a
}

define i16 @helper(i16 %a) {
  %sum = call i16 @"_ZN60_$LT$half..bfloat..bf16$u20$as$u20$core..ops..arith..Add$GT$3add17h0123456789abcdefE"(i16 %a, i16 %a)
  ret i16 %sum
}
; check: @helper
; nextln: call i16 @__warpsmith_half_bf16_add(
