; passes: spills
define i32 @helper(ptr %slice, i64 %len, i32 %x) {
  %spill = alloca [16 x i8]
  %used = alloca i32
  store ptr %slice, ptr %spill
  %second = getelementptr inbounds i8, ptr %spill, i64 8
  store i64 %len, ptr %second
  store i32 %x, ptr %used
  %again = load i32, ptr %used
  ret i32 %again
}
; check: @helper
; nextln: %used = alloca i32
; nextln: store i32 %x, ptr %used
