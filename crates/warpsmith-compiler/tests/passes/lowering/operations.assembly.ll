; The constant operands of a marker choose the words of its instruction, and its type gives the width.
; Until the `spaces` pass knows better, `<space>` is left out, so the address is generic.
; passes: operations, emit

define internal i64 @"warpsmith_device::sys::atomic_update::<u64>"(ptr, i64, i32, i32, i32) {
  unreachable
}

define internal void @"warpsmith_device::sys::copy_wait"(i32) {
  unreachable
}

define i64 @add(ptr %counter, i64 %step) {
  ; The choices are `Update::Add`, `Order::Release` and `Scope::Device`.
  %old = call i64 @"warpsmith_device::sys::atomic_update::<u64>"(ptr %counter, i64 %step, i32 1, i32 2, i32 1)
  call void @"warpsmith_device::sys::copy_wait"(i32 3)
  ret i64 %old
}
; regex: WIDE=%rd\d+
; unordered: $(counter=$WIDE), [add_param_0];
; unordered: $(step=$WIDE), [add_param_1];
; check: atom.release.gpu.add.u64 $(old=$WIDE), [$counter], $step;
; check: cp.async.wait_group 3;
; check: [func_retval0], $old;
