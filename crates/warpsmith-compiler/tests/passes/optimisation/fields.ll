; The length behind a stack's array leaves local memory, since the check keeps each push away from it. The
; array's first element stays, since a push may write to it.
; passes: fields

declare void @out_of_bounds() noreturn

define ptx_kernel void @push(ptr %out) {
  %stack = alloca [40 x i8], align 8
  %length = getelementptr inbounds i8, ptr %stack, i64 32
  %first = load volatile i64, ptr %out
  store i64 %first, ptr %length
  store i32 5, ptr %stack
  %is_inside = icmp ult i64 %first, 8
  br i1 %is_inside, label %write, label %panic
write:
  %place = getelementptr inbounds i32, ptr %stack, i64 %first
  store i32 7, ptr %place
  %again = load i64, ptr %length
  store volatile i64 %again, ptr %out
  %next = add i64 %again, 1
  %has_room = icmp ult i64 %next, 8
  br i1 %has_room, label %second, label %panic
second:
  %above = getelementptr inbounds i32, ptr %stack, i64 %next
  store i32 9, ptr %above
  %bottom = load i32, ptr %stack
  store volatile i32 %bottom, ptr %out
  ret void
panic:
  call void @out_of_bounds()
  unreachable
}
; check: store volatile i64 %first
; check: %bottom = load i32, ptr %stack
