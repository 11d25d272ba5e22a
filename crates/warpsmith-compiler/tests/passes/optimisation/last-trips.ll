; The three trips that may be left over from a loop that is unrolled four times are unrolled too.
; passes: streams, o3, last-trips

declare void @out_of_bounds() noreturn

define ptx_kernel void @sum(ptr %a, i64 %length, i64 %count, ptr %out) {
start:
  br label %test
test:
  %k = phi i64 [0, %start], [%next, %read]
  %sum = phi float [0.0, %start], [%more, %read]
  %goes_on = icmp ult i64 %k, %count
  br i1 %goes_on, label %body, label %end
body:
  %index = xor i64 %k, 5
  %is_inside = icmp ult i64 %index, %length
  br i1 %is_inside, label %read, label %panic
read:
  %element = getelementptr inbounds float, ptr %a, i64 %index
  %x = load float, ptr %element
  %more = fadd float %sum, %x
  %next = add nuw i64 %k, 1
  br label %test
end:
  store float %sum, ptr %out
  ret void
panic:
  call void @out_of_bounds()
  unreachable
}
; check: @sum
; check: load float
; check: load float
; check: load float
; check: load float
; check: load float
; check: load float
; check: load float
