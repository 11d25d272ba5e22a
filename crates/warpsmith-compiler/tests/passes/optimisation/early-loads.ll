; In an unrolled loop over `ranks[edges[k]]`, the gathers of four trips all start before the first of their
; bounds checks can panic.
; passes: streams, o3, early-loads
; kernel: {"symbol": "gather", "inputs": [["edges", "ReadOnly", 4, 4], ["edges", "Value", 8, 8], ["ranks", "ReadOnly", 4, 4], ["ranks", "Value", 8, 8], ["out", "Exclusive", 4, 4], ["out", "Value", 8, 8]], "params": [{"name": "edges", "kind": "slice", "rank": 0, "element": {"name": "u32", "size": 4, "align": 4}}, {"name": "ranks", "kind": "slice", "rank": 0, "element": {"name": "u32", "size": 4, "align": 4}}, {"name": "out", "kind": "disjoint", "rank": 0, "element": {"name": "u32", "size": 4, "align": 4}}]}

declare void @out_of_bounds(i64) noreturn

define ptx_kernel void @gather(ptr %edges, i64 %count, ptr %ranks, i64 %length, ptr %out, i64 %n) {
start:
  br label %test
test:
  %k = phi i64 [0, %start], [%next, %read]
  %sum = phi float [0.0, %start], [%more, %read]
  %goes_on = icmp ult i64 %k, %count
  br i1 %goes_on, label %body, label %end
body:
  %place = getelementptr inbounds i32, ptr %edges, i64 %k
  %edge = load i32, ptr %place
  %index = zext i32 %edge to i64
  %is_inside = icmp ult i64 %index, %length
  br i1 %is_inside, label %read, label %panic
read:
  %element = getelementptr inbounds float, ptr %ranks, i64 %index
  %rank = load float, ptr %element
  %more = fadd float %sum, %rank
  %next = add nuw i64 %k, 1
  br label %test
end:
  store float %sum, ptr %out
  ret void
panic:
  call void @out_of_bounds(i64 %index)
  unreachable
}
; regex: PANIC=label %panic
; check: load i32
; not: $PANIC
; check: load i32
; not: $PANIC
; check: load i32
; not: $PANIC
; check: load i32
; not: $PANIC
; check: load float
; not: $PANIC
; check: load float
; not: $PANIC
; check: load float
; not: $PANIC
; check: load float
; check: $PANIC
; check: $PANIC
; check: $PANIC
; check: $PANIC
