; The marker that kept a size narrow through the optimiser becomes a plain truncation.
; passes: fit-finish

declare i32 @fitted.narrowed(i64)

define i32 @narrow(i64 %length) {
  %narrow = call i32 @fitted.narrowed(i64 %length)
  ret i32 %narrow
}
; check: $(narrow=%\w+) = trunc i64 %length to i32
; nextln: ret i32 $narrow
