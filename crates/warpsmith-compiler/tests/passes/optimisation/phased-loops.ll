; The loads of eight trips start before the second trip's barrier.
; passes: phased-loops, early-loads
; kernel: {"symbol": "rows", "inputs": [["a", "ReadOnly", 4, 4], ["a", "Value", 8, 8], ["count", "Value", 8, 8]], "params": [{"name": "a", "kind": "slice", "rank": 0, "element": {"name": "u32", "size": 4, "align": 4}}]}

@cell = external global i32

define ptx_kernel void @rows(ptr readonly %a, i64 %length, i64 %count) {
start:
  br label %loop
loop:
  %row = phi i64 [0, %start], [%next, %body]
  %has_more = icmp ult i64 %row, %count
  br i1 %has_more, label %body, label %end
body:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %place = getelementptr inbounds i32, ptr %a, i64 %row
  %value = load i32, ptr %place
  store i32 %value, ptr @cell
  %next = add i64 %row, 1
  br label %loop
end:
  ret void
}
; check: @rows
; check: load i32
; check: load i32
; check: load i32
; check: load i32
; check: load i32
; check: load i32
; check: load i32
; check: load i32
; check: call void @llvm.nvvm.barrier
; not: load i32
