; The bits of a quotient decide whether threads reach a barrier, so any NaN that it gives becomes one
; fixed NaN. A quotient that varies among the threads anyway is left alone.
; passes: uniformity, pins

declare void @llvm.nvvm.barrier.cta.sync.aligned.all(i32)

define ptx_kernel void @divide(float %a, float %b, ptr %out) {
  %deciding = fdiv float %a, %b
  %bits = bitcast float %deciding to i32
  %is_negative = icmp slt i32 %bits, 0
  br i1 %is_negative, label %wait, label %end
wait:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  br label %end
end:
  %own = load float, ptr %out
  %varying = fdiv float %own, %b
  store float %varying, ptr %out
  ret void
}
; regex: VALUE=%\w+
; check: $(is_nan=$VALUE) = fcmp uno float %deciding,
; nextln: $(settled=$VALUE) = select i1 $is_nan, float $(=0x7FF8000000000000|\+qnan), float %deciding
; nextln: %bits = bitcast float $settled to i32
; check: store float %varying
