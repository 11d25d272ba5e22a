; In `a[i] > 0 && a[i + 1] > 0`, both loads start before the first branch. The load of `a[i + 2]` could be
; past the end, so it stays behind its test.
; passes: neighbours
; kernel: {"symbol": "peak", "inputs": [["a", "ReadOnly", 4, 4], ["a", "Value", 8, 8], ["out", "Exclusive", 4, 4], ["out", "Value", 8, 8]], "params": [{"name": "a", "kind": "slice", "rank": 0, "element": {"name": "u32", "size": 4, "align": 4}}, {"name": "out", "kind": "disjoint", "rank": 0, "element": {"name": "u32", "size": 4, "align": 4}}]}

define ptx_kernel void @peak(ptr %a, i64 %length, ptr %out, i64 %count) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %i = zext i32 %thread to i64
  %next = add i64 %i, 1
  %has_next = icmp ult i64 %next, %length
  br i1 %has_next, label %first, label %end
first:
  %own = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %own
  %is_positive = icmp sgt i32 %x, 0
  br i1 %is_positive, label %second, label %end
second:
  %right = getelementptr inbounds i32, ptr %a, i64 %next
  %y = load i32, ptr %right
  store volatile i32 %y, ptr %out
  %far = add i64 %i, 2
  %has_far = icmp ult i64 %far, %length
  br i1 %has_far, label %third, label %end
third:
  %far_right = getelementptr inbounds i32, ptr %a, i64 %far
  %z = load i32, ptr %far_right
  store volatile i32 %z, ptr %out
  br label %end
end:
  ret void
}
; check: %x = load i32
; not: br
; check: load i32
; not: load
; check: br i1 %has_far
; check: %z = load i32
; launch: {"name": "spare threads", "grid": [1, 1, 1], "block": [128, 1, 1], "params": [4096, 100, 8192, 1]}
; check: the guard admits spare threads
