; A long loop that indexes a small array is unrolled fully, so that the array can be in registers.
; passes: unroll, o3

declare i32 @input(i32)

define i32 @pick() {
start:
  %array = alloca [128 x i32]
  br label %fill
fill:
  %index = phi i32 [0, %start], [%next, %fill]
  %first = call i32 @input(i32 %index)
  %second = call i32 @input(i32 %first)
  %third = call i32 @input(i32 %second)
  %element = getelementptr i32, ptr %array, i32 %index
  store i32 %third, ptr %element
  %next = add i32 %index, 1
  %is_done = icmp eq i32 %next, 128
  br i1 %is_done, label %end, label %fill
end:
  %chosen = getelementptr i32, ptr %array, i32 77
  %result = load i32, ptr %chosen
  ret i32 %result
}
; not: alloca
; check: @input(i32 127)
