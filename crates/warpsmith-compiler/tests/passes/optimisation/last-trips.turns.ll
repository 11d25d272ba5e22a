; Where a block's threads take turns at a row, the loads of the last trips start together.
; passes: streams, o3, last-trips, early-loads
; kernel: {"symbol": "row", "inputs": [["a", "ReadOnly", 4, 4], ["a", "Value", 8, 8], ["out", "Exclusive", 4, 4]], "params": [{"name": "a", "kind": "slice", "rank": 0, "element": {"name": "f32", "size": 4, "align": 4}}]}

define ptx_kernel void @row(ptr noalias readonly %a, i64 %length, ptr noalias %out) {
start:
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %count = trunc i64 %length to i32
  br label %loop
loop:
  %column = phi i32 [%thread, %start], [%next, %body]
  %sum = phi float [0.0, %start], [%more, %body]
  %has_more = icmp ult i32 %column, %count
  br i1 %has_more, label %body, label %end
body:
  %index = zext i32 %column to i64
  %place = getelementptr inbounds float, ptr %a, i64 %index
  %value = load float, ptr %place
  %more = fadd float %sum, %value
  %next = add nuw nsw i32 %column, 256
  br label %loop
end:
  store float %sum, ptr %out
  ret void
}
; A load that has moved up gives 0 where its trip is not made.
; regex: MOVED=load float.*\n +br label.*\n\n.*\n +%\w+ = phi float \[ %\w+, %\w+ \], \[ 0
; check: $MOVED
