; In a window of rows and columns that are clamped to an image, the proof finds the clamps' upper limits. So an image
; of just the right size passes the guard, whatever the radius.
; passes: fit
; kernel: {"symbol": "window", "inputs": [["a", "ReadOnly", 4, 4], ["a", "Value", 8, 8], ["rows", "Value", 8, 8], ["columns", "Value", 8, 8], ["radius", "Value", 4, 4]]}

declare void @out_of_bounds() noreturn

define ptx_kernel void @window(ptr %a, i64 %length, i64 %rows, i64 %columns, i32 %radius) {
start:
  %thread.x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %block.x = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %size.x = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %first.x = mul i32 %block.x, %size.x
  %x = add i32 %first.x, %thread.x
  %wide.x = zext i32 %x to i64
  %has.x = icmp ult i64 %wide.x, %columns
  %count.x = trunc i64 %columns to i32
  %last.x = add i32 %count.x, -1
  %thread.y = call i32 @llvm.nvvm.read.ptx.sreg.tid.y()
  %block.y = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.y()
  %size.y = call i32 @llvm.nvvm.read.ptx.sreg.ntid.y()
  %first.y = mul i32 %block.y, %size.y
  %y = add i32 %first.y, %thread.y
  %wide.y = zext i32 %y to i64
  %has.y = icmp ult i64 %wide.y, %rows
  %count.y = trunc i64 %rows to i32
  %last.y = add i32 %count.y, -1
  %from = sub i32 0, %radius
  %has_pixel = and i1 %has.x, %has.y
  br i1 %has_pixel, label %outer, label %end
outer:
  %d.y = phi i32 [%from, %start], [%next.y, %inner]
  %next.y = add i32 %d.y, 1
  %is_done.y = icmp sgt i32 %d.y, %radius
  br i1 %is_done.y, label %end, label %inner
inner:
  %d.x = phi i32 [%from, %outer], [%next.x, %read]
  %is_done.x = icmp sgt i32 %d.x, %radius
  br i1 %is_done.x, label %outer, label %body
body:
  %at.x = add i32 %d.x, %x
  %is_before.x = icmp slt i32 %at.x, 0
  %least.x = call i32 @llvm.umin.i32(i32 %at.x, i32 %last.x)
  %clamped.x = select i1 %is_before.x, i32 0, i32 %least.x
  %place.x = zext i32 %clamped.x to i64
  %at.y = add i32 %d.y, %y
  %is_before.y = icmp slt i32 %at.y, 0
  %least.y = call i32 @llvm.umin.i32(i32 %at.y, i32 %last.y)
  %clamped.y = select i1 %is_before.y, i32 0, i32 %least.y
  %place.y = zext i32 %clamped.y to i64
  %row = mul i64 %place.y, %columns
  %index = add i64 %row, %place.x
  %is_inside = icmp ult i64 %index, %length
  br i1 %is_inside, label %read, label %panic
read:
  %pixel = getelementptr inbounds i32, ptr %a, i64 %index
  %value = load volatile i32, ptr %pixel
  %next.x = add i32 %d.x, 1
  br label %inner
end:
  ret void
panic:
  call void @out_of_bounds()
  unreachable
}
; check: @window
; not: call void @out_of_bounds
; launch: {"name": "a whole image", "grid": [2, 2, 1], "block": [16, 16, 1], "params": [0, 600, 20, 30, 3]}
; check: the guard admits a whole image
; launch: {"name": "a short image", "grid": [2, 2, 1], "block": [16, 16, 1], "params": [0, 599, 20, 30, 3]}
; check: the guard refuses a short image
