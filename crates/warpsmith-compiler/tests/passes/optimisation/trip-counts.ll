; A loop that reads from memory ends by a 32-bit counter that goes down to 0, so `ptxas` can count its trips.
; passes: streams, trip-counts, emit

define ptx_kernel void @sum(ptr %a, i32 %first, i32 %last, ptr %out) {
start:
  br label %body
body:
  %k = phi i32 [%first, %start], [%next, %body]
  %sum = phi float [0.0, %start], [%more, %body]
  %index = zext i32 %k to i64
  %element = getelementptr inbounds float, ptr %a, i64 %index
  %x = load float, ptr %element
  %weight = uitofp i32 %k to float
  %more = call float @llvm.fma.f32(float %x, float %weight, float %sum)
  %next = add nuw nsw i32 %k, 1
  %goes_on = icmp ne i32 %next, %last
  br i1 %goes_on, label %body, label %end
end:
  store float %more, ptr %out
  ret void
}
; check: ld.global
; check: add.s32 $(=\s*)$(left=%r\d+), $(=%r\d+), -1;
; check: setp.ne.b32 $(=\s*%p\d+), $left, 0;
