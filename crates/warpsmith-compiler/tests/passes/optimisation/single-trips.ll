; A loop whose first trip sets the flag that ends it is no longer a loop.
; passes: single-trips

define void @once(ptr %out, i32 %first, i32 %count) {
start:
  br label %test
test:
  %i = phi i32 [%first, %start], [%next, %body]
  %is_done = phi i1 [false, %start], [true, %body]
  %is_past = icmp uge i32 %i, %count
  %leaves = or i1 %is_done, %is_past
  br i1 %leaves, label %end, label %body
body:
  store volatile i32 %i, ptr %out
  %next = add i32 %i, 32
  br label %test
end:
  ret void
}
; check: @once
; not: phi
; check: store volatile i32 %first
; not: store
; not: phi

; This flag comes from memory, so the loop may go round again.
define void @often(ptr %out, i32 %first, i32 %count) {
start:
  br label %test
test:
  %i = phi i32 [%first, %start], [%next, %body]
  %is_done = phi i1 [false, %start], [%found, %body]
  %is_past = icmp uge i32 %i, %count
  %leaves = or i1 %is_done, %is_past
  br i1 %leaves, label %end, label %body
body:
  store volatile i32 %i, ptr %out
  %next = add i32 %i, 32
  %found = load volatile i1, ptr %out
  br label %test
end:
  ret void
}
; check: @often
; check: %i = phi i32
; check: store volatile i32 %i
