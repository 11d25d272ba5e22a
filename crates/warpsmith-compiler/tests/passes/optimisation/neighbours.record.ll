; A field of a record is loaded with the record's other field, though nothing is known of the index.
; passes: neighbours
; kernel: {"symbol": "hit", "inputs": [["a", "ReadOnly", 8, 4], ["a", "Value", 8, 8], ["out", "Exclusive", 4, 4], ["out", "Value", 8, 8]], "params": [{"name": "a", "kind": "slice", "rank": 0, "element": {"name": "Pair", "size": 8, "align": 4}}, {"name": "out", "kind": "disjoint", "rank": 0, "element": {"name": "u32", "size": 4, "align": 4}}]}

define ptx_kernel void @hit(ptr %a, i64 %length, ptr %out, i64 %count) {
  %i = load volatile i64, ptr %out
  %record = getelementptr inbounds [8 x i8], ptr %a, i64 %i
  %x = load i32, ptr %record
  %is_positive = icmp sgt i32 %x, 0
  br i1 %is_positive, label %more, label %end
more:
  %field = getelementptr inbounds i8, ptr %record, i64 4
  %y = load i32, ptr %field
  store volatile i32 %y, ptr %out
  %neighbour = getelementptr inbounds i8, ptr %record, i64 8
  %z = load i32, ptr %neighbour
  store volatile i32 %z, ptr %out
  br label %end
end:
  ret void
}
; check: %x = load i32
; not: br
; check: load i32
; check: br i1 %is_positive
; check: %z = load i32
