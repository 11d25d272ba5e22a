; A loop over `first..=last` has a counter that steps by 1 in every trip. The flag still ends the loop if
; `last` is the type's greatest value.
; passes: inclusive-ranges

define i32 @counts(ptr %out, i32 %first, i32 %last) {
start:
  br label %test
test:
  %i = phi i32 [%first, %start], [%next, %body]
  %is_done = phi i1 [false, %start], [%is_last, %body]
  %is_past = icmp ugt i32 %i, %last
  %leaves = select i1 %is_done, i1 true, i1 %is_past
  br i1 %leaves, label %end, label %body
body:
  store volatile i32 %i, ptr %out
  %is_last = icmp uge i32 %i, %last
  %stepped = add i32 %i, 1
  %next = select i1 %is_last, i32 %i, i32 %stepped
  br label %test
end:
  ret i32 0
}
; check: @counts
; check: %i = phi i32 [ %first, %start ], [ $(next=%\w+), %body ]
; nextln: %is_done = phi i1 [ false, %start ], [ $(flag=%\w+), %body ]
; check: $next = add i32 %i, 1
; check: $(wraps=%\w+) = icmp eq i32 %last, -1
; check: $flag = select i1 $wraps, i1 %is_last, i1 false

; This counter is read after the loop, so it must still stop at `last`.
define i32 @is_read_later(ptr %out, i32 %first, i32 %last) {
start:
  br label %test
test:
  %i = phi i32 [%first, %start], [%next, %body]
  %is_done = phi i1 [false, %start], [%is_last, %body]
  %is_past = icmp ugt i32 %i, %last
  %leaves = select i1 %is_done, i1 true, i1 %is_past
  br i1 %leaves, label %end, label %body
body:
  store volatile i32 %i, ptr %out
  %is_last = icmp uge i32 %i, %last
  %stepped = add i32 %i, 1
  %next = select i1 %is_last, i32 %i, i32 %stepped
  br label %test
end:
  ret i32 %i
}
; check: @is_read_later
; check: %i = phi i32 [ %first, %start ], [ %next, %body ]
; check: %next = select i1 %is_last, i32 %i, i32 %stepped
