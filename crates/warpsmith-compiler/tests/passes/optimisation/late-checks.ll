; A check that unrolling has made affine goes to the guard. One that a flag from memory leads to stays, since
; no thread may ever reach it.
; passes: late-checks
; kernel: {"symbol": "planes", "inputs": [["a", "ReadOnly", 4, 4], ["a", "Value", 8, 8], ["n", "Value", 8, 8]]}

declare void @out_of_bounds() noreturn

define ptx_kernel void @planes(ptr %a, i64 %length, i64 %n) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %i = zext i32 %thread to i64
  %has_element = icmp ult i64 %i, %n
  br i1 %has_element, label %second, label %end
second:
  %index = add i64 %n, %i
  %is_inside = icmp ult i64 %index, %length
  br i1 %is_inside, label %read, label %panic
read:
  %place = getelementptr inbounds i32, ptr %a, i64 %index
  %flag = load i32, ptr %place
  %is_set = icmp ne i32 %flag, 0
  br i1 %is_set, label %third, label %end
third:
  %far = add i64 %index, %n
  %is_far_inside = icmp ult i64 %far, %length
  br i1 %is_far_inside, label %end, label %panic
end:
  ret void
panic:
  call void @out_of_bounds()
  unreachable
}
; not: %is_inside
; check: %is_far_inside = icmp
; launch: {"name": "two planes", "grid": [1, 1, 1], "block": [128, 1, 1], "params": [0, 200, 100]}
; check: the guard admits two planes
; launch: {"name": "a short plane", "grid": [1, 1, 1], "block": [128, 1, 1], "params": [0, 199, 100]}
; check: the guard refuses a short plane
