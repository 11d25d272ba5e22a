; A float remainder calls the exact routine. LLVM would divide, truncate and multiply, which is wrong for
; a large quotient. An `f16` goes through the routine for `f32`.
; passes: libcalls, emit

define double @remainder(double %a, double %b) {
  %remainder = frem double %a, %b
  ret double %remainder
}
; check: remainder(
; not: div.
; check: call.uni (retval0), fmod,

define half @short_remainder(half %a, half %b) {
  %remainder = frem half %a, %b
  ret half %remainder
}
; check: short_remainder(
; not: div.
; check: call.uni (retval0), fmodf,
