; The index reaches shared memory only on the way to a panic.
; passes: elements

@__warpsmith_shared.panic_element. = external global [8192 x i8]
declare void @warpsmith.set_element(i64)

define void @__warpsmith_panic_0_() noreturn {
  unreachable
}

define ptx_kernel void @named(i64 %ordinal, i1 %fails) {
  call void @warpsmith.set_element(i64 %ordinal)
  br i1 %fails, label %panic, label %done
panic:
  call void @__warpsmith_panic_0_()
  unreachable
done:
  ret void
}
; check: @named
; nextln: br i1 %fails
; check: store i64 %ordinal
; nextln: call void @__warpsmith_panic_0_()
