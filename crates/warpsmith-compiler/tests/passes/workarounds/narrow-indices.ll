; With an 8-bit `x`, `p[x - 64]` and `p[x - 32]` are different elements, and both are loaded. The back end
; would take them for one element, and return 0.
; passes: narrow-indices, emit

define i64 @difference(ptr %p, i8 %byte) {
  %x = and i8 %byte, -127
  %first = add i8 %x, -64
  %first_index = zext i8 %first to i64
  %first_element = getelementptr inbounds nuw i64, ptr %p, i64 %first_index
  %a = load i64, ptr %first_element, align 8
  %second = add i8 %x, -32
  %second_index = zext i8 %second to i64
  %second_element = getelementptr inbounds nuw i64, ptr %p, i64 %second_index
  %b = load i64, ptr %second_element, align 8
  %difference = sub i64 %a, %b
  ret i64 %difference
}
; check: difference(
; check: ld.b64
; check: ld.b64
; check: sub.s64

; The sum may wrap, so `p[i + 1]` need not be the element after `p[i]`, and has an address of its own.
define void @may_wrap(ptr %p, i32 %i) {
  %index = sext i32 %i to i64
  %element = getelementptr inbounds i32, ptr %p, i64 %index
  store i32 1, ptr %element
  %next = add i32 %i, 1
  %next_index = sext i32 %next to i64
  %next_element = getelementptr inbounds i32, ptr %p, i64 %next_index
  store i32 2, ptr %next_element
  ret void
}
; check: may_wrap(
; check: [$(=%rd\d+)], 2;

; This sum promises not to wrap, so the two loads still become one.
define i32 @neighbours(ptr %p, i32 %i) {
  %index = zext i32 %i to i64
  %element = getelementptr inbounds i32, ptr %p, i64 %index
  %a = load i32, ptr %element, align 8
  %next = add nuw i32 %i, 1
  %next_index = zext i32 %next to i64
  %next_element = getelementptr inbounds i32, ptr %p, i64 %next_index
  %b = load i32, ptr %next_element, align 4
  %difference = sub i32 %a, %b
  ret i32 %difference
}
; check: neighbours(
; check: ld.v2.b32
