; A loop that reads from memory is unrolled four times, though it has a bounds check. One more copy makes
; the trips that are left over.
; passes: streams, o3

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
; not: load float

; A loop with a barrier is not unrolled.
define ptx_kernel void @waits(ptr %a, i64 %length, i64 %count, ptr %out) {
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
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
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
; check: @waits
; check: load float
; not: load float
