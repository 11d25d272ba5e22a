; In a kernel marked `fma`, a product and a sum are fused. An operation that the `pins` pass has marked
; as exact still rounds on its own.
; passes: floats, emit
; kernel: {"symbol": "fused", "floats": "Contracted"}

define float @fused(float %a, float %b, float %c) {
  %product = fmul float %a, %b
  %sum = fadd float %product, %c
  ret float %sum
}
; check: fused(
; check: fma.rn.f32

define float @pinned(float %a, float %b, float %c) {
  %product = fmul float %a, %b, !warpsmith.exact !{}
  %sum = fadd float %product, %c, !warpsmith.exact !{}
  ret float %sum
}
; check: pinned(
; check: mul.rn.f32
; check: add.rn.f32
