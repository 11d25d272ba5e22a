; A loop down a column, `b[k * n + j]`, loads through a pointer that moves on in each trip.
; passes: streams, pointer-steps

define ptx_kernel void @column(ptr %b, i32 %n, i32 %j, ptr %out) {
start:
  br label %body
body:
  %k = phi i32 [0, %start], [%next, %body]
  %sum = phi float [0.0, %start], [%more, %body]
  %row = mul nsw i32 %k, %n
  %narrow = add nsw i32 %row, %j
  %index = sext i32 %narrow to i64
  %element = getelementptr inbounds float, ptr %b, i64 %index
  %x = load float, ptr %element
  %more = fadd float %sum, %x
  %next = add nsw i32 %k, 1
  %goes_on = icmp slt i32 %next, %n
  br i1 %goes_on, label %body, label %end
end:
  store float %more, ptr %out
  ret void
}
; check: @column
; check: $(pointer=%\w+) = phi ptr
; check: %x = load float, ptr $pointer
; check: getelementptr $(=.*)ptr $pointer,

; This index may wrap, which a pointer would not do.
define ptx_kernel void @may_wrap(ptr %b, i32 %n, i32 %j, ptr %out) {
start:
  br label %body
body:
  %k = phi i32 [0, %start], [%next, %body]
  %sum = phi float [0.0, %start], [%more, %body]
  %row = mul i32 %k, %n
  %narrow = add i32 %row, %j
  %index = sext i32 %narrow to i64
  %element = getelementptr inbounds float, ptr %b, i64 %index
  %x = load float, ptr %element
  %more = fadd float %sum, %x
  %next = add nsw i32 %k, 1
  %goes_on = icmp slt i32 %next, %n
  br i1 %goes_on, label %body, label %end
end:
  store float %more, ptr %out
  ret void
}
; check: @may_wrap
; not: phi ptr
; check: %x = load float, ptr %element
