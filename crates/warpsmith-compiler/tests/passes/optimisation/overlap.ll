; In `values[i] * x[columns[i]]`, the panic's side of the check gets a use of `values[i]`, so that its
; load stays beside that of `columns[i]`.
; passes: overlap

declare void @out_of_bounds() noreturn

define i32 @gather(ptr %values, ptr %columns, i64 %length) {
  %value = load i32, ptr %values
  %column = load i64, ptr %columns
  %is_inside = icmp ult i64 %column, %length
  br i1 %is_inside, label %inside, label %panic
inside:
  ret i32 %value
panic:
  call void @out_of_bounds()
  unreachable
}
; check: panic:
; nextln: asm sideeffect $(=.*)(i32 %value)
; nextln: call void @out_of_bounds()

; This check waits for no load, so there is nothing to overlap.
define i32 @direct(ptr %values, i64 %column, i64 %length) {
  %value = load i32, ptr %values
  %is_inside = icmp ult i64 %column, %length
  br i1 %is_inside, label %inside, label %panic
inside:
  ret i32 %value
panic:
  call void @out_of_bounds()
  unreachable
}
; check: @direct
; not: asm
