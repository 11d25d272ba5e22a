; Arithmetic on `f128` is an error.
; passes: quads

define fp128 @add(fp128 %a, fp128 %b) {
  %sum = fadd fp128 %a, %b
  ret fp128 %sum
}
; check: error: the GPU has no `f128` arithmetic
