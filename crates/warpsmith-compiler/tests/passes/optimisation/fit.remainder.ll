; In `if i % w + 1 < w { a[i + 1] }`, the check is gone. The last element has no neighbour on its right, so
; the guard asks for no element beyond the image.
; passes: fit
; kernel: {"symbol": "right", "inputs": [["a", "ReadOnly", 4, 4], ["a", "Value", 8, 8], ["w", "Value", 8, 8], ["h", "Value", 8, 8]]}

declare void @out_of_bounds() noreturn

define ptx_kernel void @right(ptr %a, i64 %length, i64 %w, i64 %h) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %i = zext i32 %thread to i64
  %count = mul i64 %w, %h
  %has_element = icmp ult i64 %i, %count
  br i1 %has_element, label %divisor, label %end
divisor:
  %is_zero = icmp eq i64 %w, 0
  br i1 %is_zero, label %panic, label %body
body:
  %x = urem i64 %i, %w
  %next_x = add i64 %x, 1
  %has_neighbour = icmp ult i64 %next_x, %w
  br i1 %has_neighbour, label %neighbour, label %end
neighbour:
  %index = add i64 %i, 1
  %is_inside = icmp ult i64 %index, %length
  br i1 %is_inside, label %read, label %panic
read:
  %element = getelementptr inbounds i32, ptr %a, i64 %index
  %value = load volatile i32, ptr %element
  br label %end
end:
  ret void
panic:
  call void @out_of_bounds()
  unreachable
}
; check: @right
; not: call void @out_of_bounds
; check: load volatile
; not: call void @out_of_bounds
; launch: {"name": "a whole image", "grid": [1, 1, 1], "block": [128, 1, 1], "params": [0, 120, 12, 10]}
; check: the guard admits a whole image
; launch: {"name": "a short image", "grid": [1, 1, 1], "block": [128, 1, 1], "params": [0, 119, 12, 10]}
; check: the guard refuses a short image
