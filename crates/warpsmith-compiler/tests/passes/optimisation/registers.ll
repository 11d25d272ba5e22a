; A kernel with a loop that the `bounds` pass has copied asks for 1024 threads on a multiprocessor, here
; as four blocks. A kernel without such a loop asks for nothing.
; passes: registers, emit
; kernel: {"symbol": "streaming", "block": [256, 1, 1]}
; kernel: {"symbol": "plain", "block": [256, 1, 1]}

define ptx_kernel void @streaming(i1 %is_inside) {
  br i1 %is_inside, label %end, label %panic, !warpsmith.fallback !{}
panic:
  unreachable
end:
  ret void
}
; check: .entry streaming
; check: .minnctapersm 4

define ptx_kernel void @plain() {
  ret void
}
; check: .entry plain
; not: .minnctapersm
