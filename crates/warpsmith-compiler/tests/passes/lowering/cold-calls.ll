; passes: cold-calls
define void @_ZN16warpsmith_device5print12print_on_gpu17h0123456789abcdefE() cold inlinehint {
  ret void
}

define void @_ZN3app4rare17h0123456789abcdefE() cold inlinehint {
  ret void
}
; check: @_ZN16warpsmith_device5print12print_on_gpu17h0123456789abcdefE() #0
; check: @_ZN3app4rare17h0123456789abcdefE() #1
; check: attributes #0 = { cold noinline }
; check: attributes #1 = { cold inlinehint }
