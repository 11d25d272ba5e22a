; A loop that indexes a small array is not unrolled unasked if that would make too much code. The
; outer loop here would have 16,384 copies of the inner one's body, and the inner loop alone has 128.
; passes: unroll

declare i32 @input(i32)

define i32 @mix() {
start:
  %array = alloca [128 x i32]
  br label %outer
outer:
  %row = phi i32 [0, %start], [%next_row, %row_end]
  %has_rows = icmp ult i32 %row, 128
  br i1 %has_rows, label %inner, label %end
inner:
  %column = phi i32 [0, %outer], [%next_column, %inner]
  %from = getelementptr i32, ptr %array, i32 %row
  %to = getelementptr i32, ptr %array, i32 %column
  %old = load i32, ptr %from
  %new = call i32 @input(i32 %old)
  store i32 %new, ptr %to
  %next_column = add i32 %column, 1
  %has_columns = icmp ult i32 %next_column, 128
  br i1 %has_columns, label %inner, label %row_end
row_end:
  %next_row = add i32 %row, 1
  br label %outer
end:
  %result = load i32, ptr %array
  ret i32 %result
}
; check: label %inner, label %row_end, !llvm.loop
; not: !llvm.loop
; check: ret i32
