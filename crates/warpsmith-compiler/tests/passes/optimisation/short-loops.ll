; A number that goes through a small array in a loop is in plain sight again. A long loop stays a loop.
; passes: short-loops

define i32 @short(i32 %x) {
start:
  %table = alloca [3 x i32]
  br label %fill
fill:
  %i = phi i64 [0, %start], [%next, %fill]
  %place = getelementptr inbounds i32, ptr %table, i64 %i
  store i32 %x, ptr %place
  %next = add i64 %i, 1
  %goes_on = icmp ult i64 %next, 3
  br i1 %goes_on, label %fill, label %end
end:
  %first = load i32, ptr %table
  ret i32 %first
}
; check: @short
; not: alloca
; check: ret i32 %x

define i32 @long(i32 %x) {
start:
  %table = alloca [40 x i32]
  br label %fill
fill:
  %i = phi i64 [0, %start], [%next, %fill]
  %place = getelementptr inbounds i32, ptr %table, i64 %i
  store i32 %x, ptr %place
  %next = add i64 %i, 1
  %goes_on = icmp ult i64 %next, 40
  br i1 %goes_on, label %fill, label %end
end:
  %first = load i32, ptr %table
  ret i32 %first
}
; check: @long
; check: %i = phi i64
