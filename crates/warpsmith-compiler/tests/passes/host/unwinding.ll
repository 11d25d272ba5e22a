; passes: unwinding
declare void @may_panic()
declare i32 @rust_eh_personality(...)

define internal void @clean_up() {
  ret void
}

define void @helper() personality ptr @rust_eh_personality {
  invoke void @may_panic() to label %done unwind label %unwound
done:
  ret void
unwound:
  %exception = landingpad { ptr, i32 } cleanup
  call void @clean_up()
  resume { ptr, i32 } %exception
}
; not: clean_up
; check: define void @helper() {
; nextln: call void @may_panic()
; not: landingpad
