; The back end runs without its straight-line strength reduction, which takes `p[-x]` for the element after
; `p[!x]` although the negation may wrap. The option that turns it off is in `llvm/context.rs`, and LLVM
; would ignore that option if it no longer knew it.
; passes: emit

define void @mirrored(ptr %p, i32 %x) {
  %inverse = xor i32 %x, -1
  %inverse_index = sext i32 %inverse to i64
  %inverse_element = getelementptr i32, ptr %p, i64 %inverse_index
  store volatile i32 1, ptr %inverse_element
  %negated = sub i32 0, %x
  %negated_index = sext i32 %negated to i64
  %negated_element = getelementptr i32, ptr %p, i64 %negated_index
  store volatile i32 2, ptr %negated_element
  ret void
}
; check: neg.s32
; check: [$(=%rd\d+)], 2;

; LLVM 23 gets the function above right either way. This one shows on any release whether that step has
; run, since it would make the second sum from the first.
define void @multiples(ptr %out, i64 %base, i64 %stride) {
  %five = mul i64 %stride, 5
  %first = add i64 %base, %five
  store volatile i64 %first, ptr %out, align 8
  %six = mul i64 %stride, 6
  %second = add i64 %base, %six
  store volatile i64 %second, ptr %out, align 8
  ret void
}
; check: multiples(
; check: mad.lo.s64 $(=.*), 6,
