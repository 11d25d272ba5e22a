; A loop that strides by the grid keeps its one counter, and works out its address from that on each trip.
; Nothing is multiplied before the loop to set up a counter for the address.
; passes: grid-stride, emit

define ptx_kernel void @clear(ptr %out, i64 %first, i64 %length) {
start:
  %blocks = call i32 @llvm.nvvm.read.ptx.sreg.nctaid.x()
  %stride = zext i32 %blocks to i64
  br label %loop
loop:
  %index = phi i64 [%first, %start], [%next, %loop]
  %element = getelementptr [3 x i32], ptr %out, i64 %index
  store i32 0, ptr %element
  %next = add i64 %index, %stride
  %has_more = icmp ult i64 %next, %length
  br i1 %has_more, label %loop, label %end
end:
  ret void
}
; regex: MULTIPLICATION=\b(mul|mad)\.
; not: $MULTIPLICATION
; check: $$L__BB0_1:
; check: $MULTIPLICATION
; check: st.global
