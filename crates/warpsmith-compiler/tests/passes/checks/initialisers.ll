; A static may hold a function's address, or a variable's with an offset, but not a function's with an offset.
; passes: initialisers

@plain = global ptr @untagged
@inside = global ptr getelementptr (i8, ptr @plain, i64 1)
@table = global [1 x ptr] [ptr getelementptr (i8, ptr @tagged, i64 1)]

define void @untagged() {
  ret void
}

define void @tagged() {
  ret void
}
; not: error
; check: error: a static or constant holds the address of `tagged` with an offset
; not: error
