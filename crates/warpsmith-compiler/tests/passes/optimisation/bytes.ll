; The greatest of some bytes is found in 32 bits, and cut down only once. Each byte is extended as its
; comparison reads it: with or without a sign.
; passes: bytes

define i8 @greatest(i8 %a, i8 %b, i8 %c) {
  %first = call i8 @llvm.umax.i8(i8 %a, i8 %b)
  %second = call i8 @llvm.umax.i8(i8 %first, i8 %c)
  ret i8 %second
}
; check: @greatest
; not: sext
; check: $(first=%\w+) = call i32 @llvm.umax.i32
; check: $(second=%\w+) = call i32 @llvm.umax.i32(i32 $first,
; check: $(result=%\w+) = trunc i32 $second to i8
; check: ret i8 $result

define i1 @is_less(i8 %a) {
  %is_less = icmp slt i8 %a, -3
  ret i1 %is_less
}
; check: @is_less
; check: $(wide=%\w+) = sext i8 %a to i32
; check: icmp slt i32 $wide, -3
