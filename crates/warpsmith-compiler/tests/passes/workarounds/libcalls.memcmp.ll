; The loop that compares two slices is inlined, though `compiler_builtins` is built with other settings.
; passes: libcalls, o3

define internal i32 @memcmp(ptr %a, ptr %b, i64 %length) "no-builtins" {
start:
  br label %test
test:
  %i = phi i64 [0, %start], [%next, %body]
  %goes_on = icmp ult i64 %i, %length
  br i1 %goes_on, label %body, label %end
body:
  %at_a = getelementptr i8, ptr %a, i64 %i
  %x = load i8, ptr %at_a
  %at_b = getelementptr i8, ptr %b, i64 %i
  %y = load i8, ptr %at_b
  %order = call i32 @llvm.ucmp.i32.i8(i8 %x, i8 %y)
  %next = add i64 %i, 1
  %is_same = icmp eq i8 %x, %y
  br i1 %is_same, label %test, label %end
end:
  %result = phi i32 [0, %test], [%order, %body]
  ret i32 %result
}

define i32 @compare(ptr %a, ptr %b, i64 %length) {
  %order = call i32 @memcmp(ptr %a, ptr %b, i64 %length)
  ret i32 %order
}
; not: @memcmp
; check: @compare
; check: load i8
; not: @memcmp
