; In a bitonic sort's nested loops, where `k` doubles and `j` halves, the check of `tile[i ^ j]` is gone.
; passes: fit
; kernel: {"symbol": "sort", "block": [256, 1, 1], "inputs": [["tile", "StaticShared", 1024, 4]]}

@__warpsmith_shared.tile. = external global [1024 x i8], align 16
declare void @out_of_bounds() noreturn

define ptx_kernel void @sort() {
start:
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %i = zext i32 %thread to i64
  br label %outer
outer:
  %k = phi i64 [2, %start], [%doubled, %double]
  %has_stage = icmp ule i64 %k, 256
  br i1 %has_stage, label %stage, label %end
stage:
  %half = lshr i64 %k, 1
  br label %inner
inner:
  %j = phi i64 [%half, %stage], [%halved, %read]
  %is_done = icmp eq i64 %j, 0
  br i1 %is_done, label %double, label %body
body:
  %partner = xor i64 %i, %j
  %is_inside = icmp ult i64 %partner, 256
  br i1 %is_inside, label %read, label %panic
read:
  %element = getelementptr inbounds i32, ptr @__warpsmith_shared.tile., i64 %partner
  %value = load volatile i32, ptr %element
  %halved = lshr i64 %j, 1
  br label %inner
double:
  %doubled = shl i64 %k, 1
  br label %outer
end:
  ret void
panic:
  call void @out_of_bounds()
  unreachable
}
; check: @sort
; not: call void @out_of_bounds
; check: load volatile
; not: call void @out_of_bounds
; launch: {"name": "many blocks", "grid": [1000, 1, 1], "block": [256, 1, 1], "params": []}
; check: the guard admits many blocks
