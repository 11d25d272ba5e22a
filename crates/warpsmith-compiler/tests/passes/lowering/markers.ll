; Each marker that only the analyses needed becomes what it does at run time: its operand, nothing, a
; barrier, or the address of a new variable.
; passes: markers

declare i32 @warpsmith.ranked_32(i32)
declare void @warpsmith.require_whole_warps()
declare ptr @warpsmith.write_phase(ptr)
declare ptr @warpsmith.scratch(i64, i64)
declare ptr @warpsmith.grid_counter()

; check: @__warpsmith_shared.scratch. = external global [128 x i8], align 32
; check: @grid_counter = internal addrspace(1) global i64 0

define void @all(i32 %index, ptr %array) {
  %rank = call i32 @warpsmith.ranked_32(i32 %index)
  call void @warpsmith.require_whole_warps()
  %writable = call ptr @warpsmith.write_phase(ptr %array)
  store i32 %rank, ptr %writable
  %scratch = call ptr @warpsmith.scratch(i64 128, i64 32)
  store i32 1, ptr %scratch
  %counter = call ptr @warpsmith.grid_counter()
  store i32 2, ptr %counter
  ret void
}
; check: define void @all
; nextln: call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
; nextln: store i32 %index, ptr %array
; nextln: store i32 1, ptr @__warpsmith_shared.scratch.
; nextln: store i32 2, ptr addrspacecast (ptr addrspace(1) @grid_counter to ptr)
