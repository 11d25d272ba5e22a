; A load that moves above a bounds check runs only if its own index is inside the slice. In `a[..i][j]`, it
; is not enough that `j < i`, since the check of `i` may yet fail. The checks stay, and so does a load from a
; buffer that the thread may have written to on the way.
; passes: early-loads
; kernel: {"symbol": "pick", "inputs": [["a", "ReadOnly", 4, 4], ["a", "Value", 8, 8], ["out", "Exclusive", 4, 4], ["out", "Value", 8, 8]], "params": [{"name": "a", "kind": "slice", "rank": 0, "element": {"name": "u32", "size": 4, "align": 4}}, {"name": "out", "kind": "disjoint", "rank": 0, "element": {"name": "u32", "size": 4, "align": 4}}]}

declare void @out_of_bounds() noreturn

define ptx_kernel void @pick(ptr %a, i64 %length, ptr %out, i64 %count) {
  %indices = load <2 x i64>, ptr %out
  %i = extractelement <2 x i64> %indices, i64 0
  %j = extractelement <2 x i64> %indices, i64 1
  %has_i = icmp ult i64 %i, %length
  br i1 %has_i, label %first, label %panic
first:
  %at_i = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %at_i
  %is_before = icmp ult i64 %j, %i
  br i1 %is_before, label %second, label %panic
second:
  %at_j = getelementptr inbounds i32, ptr %a, i64 %j
  %y = load i32, ptr %at_j
  %sum = add i32 %x, %y
  %written = getelementptr inbounds i32, ptr %out, i64 %i
  store i32 %sum, ptr %written
  %read = getelementptr inbounds i32, ptr %out, i64 %j
  %z = load i32, ptr %read
  store volatile i32 %z, ptr %out
  ret void
panic:
  call void @out_of_bounds()
  unreachable
}
; check: $(has_i=%\w+) = icmp ult i64 %i, %length
; check: $(runs=%\w+) = freeze i1 $has_i
; nextln: br i1 $runs, label %$(block=\w+),
; check: $(=(?m)^)$block:
; nextln: load i32
; check: $(has_j=%\w+) = icmp ult i64 %j, %length
; check: $(runs=%\w+) = freeze i1 $has_j
; nextln: br i1 $runs, label %$(block=\w+),
; check: $(=(?m)^)$block:
; nextln: load i32
; not: load
; check: br i1 $has_i, label %first, label %panic
; not: load
; check: br i1 %is_before, label %second, label %panic
; check: store i32 %sum
; check: %z = load i32
