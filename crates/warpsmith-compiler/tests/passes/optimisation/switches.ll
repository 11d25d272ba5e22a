; A `match` on a tag that was just made from a number tests the number itself, and has no impossible case.
; passes: switches

define i32 @matches(i32 %number) {
  %is_zero = icmp eq i32 %number, 0
  %is_one = icmp eq i32 %number, 1
  %other = select i1 %is_one, i8 1, i8 2
  %tag = select i1 %is_zero, i8 0, i8 %other
  switch i8 %tag, label %impossible [i8 0, label %add i8 1, label %subtract i8 2, label %stop]
add:
  ret i32 10
subtract:
  ret i32 20
stop:
  ret i32 30
impossible:
  unreachable
}
; check: @matches
; not: switch
; not: unreachable
; check: br i1
; not: switch
; not: unreachable

; A switch with many cases stays.
define i32 @many(i8 %tag) {
  switch i8 %tag, label %other [
    i8 0, label %even  i8 1, label %odd  i8 2, label %even  i8 3, label %odd  i8 4, label %even
    i8 5, label %odd  i8 6, label %even  i8 7, label %odd  i8 8, label %even
  ]
even:
  ret i32 0
odd:
  ret i32 1
other:
  ret i32 2
}
; check: @many
; nextln: switch i8 %tag
