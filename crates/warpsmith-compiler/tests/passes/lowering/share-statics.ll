; A write to a private static survives in a copy of the module that never reads it, since a kernel in
; another copy may. The static is also padded to a whole word, for the sake of atomics.
; passes: share-statics, o3

@flag = internal global i8 0, align 1
; check: $(flag=@\w+) = weak_odr
; sameln: <{ i8, [3 x i8] }> zeroinitializer, align 4

define ptx_kernel void @raise() {
  store i8 1, ptr @flag
  ret void
}
; check: store i8 1, ptr $flag
