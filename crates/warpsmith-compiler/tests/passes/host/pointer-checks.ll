; passes: pointer-checks
declare void @_ZN4core9panicking36panic_misaligned_pointer_dereference17h0123456789abcdefE(i64)

define i32 @helper(ptr %at) {
  %address = ptrtoint ptr %at to i64
  %low = and i64 %address, 3
  %aligned = icmp eq i64 %low, 0
  br i1 %aligned, label %read, label %fail
read:
  %value = load i32, ptr %at
  ret i32 %value
fail:
  call void @_ZN4core9panicking36panic_misaligned_pointer_dereference17h0123456789abcdefE(i64 %address)
  unreachable
}
; check: @helper
; nextln: br label %read
; not: call void
