; The check of `table[x.clamp(0.0, 255.0) as usize]` is gone, though `x` comes from memory.
; passes: fit
; kernel: {"symbol": "look_up", "inputs": [["table", "ReadOnly", 4, 4], ["table", "Value", 8, 8]]}

declare void @out_of_bounds() noreturn

define ptx_kernel void @look_up(ptr %table, i64 %length) {
  %x = load float, ptr %table
  %is_low = fcmp olt float %x, 0.0
  %at_least = select i1 %is_low, float 0.0, float %x
  %is_high = fcmp ogt float %at_least, 255.0
  %clamped = select i1 %is_high, float 255.0, float %at_least
  %index = call i64 @llvm.fptoui.sat.i64.f32(float %clamped)
  %is_inside = icmp ult i64 %index, %length
  br i1 %is_inside, label %read, label %panic
read:
  %element = getelementptr inbounds i32, ptr %table, i64 %index
  %value = load volatile i32, ptr %element
  ret void
panic:
  call void @out_of_bounds()
  unreachable
}
; check: @look_up
; not: call void @out_of_bounds
; check: load volatile
; not: call void @out_of_bounds
; launch: {"name": "a whole table", "grid": [1, 1, 1], "block": [128, 1, 1], "params": [0, 256]}
; check: the guard admits a whole table
; launch: {"name": "a short table", "grid": [1, 1, 1], "block": [128, 1, 1], "params": [0, 255]}
; check: the guard refuses a short table
