; The payload of an enum is valid only once its tag has been checked. A load of it that moves above that
; check loses its range.
; passes: early-loads
; kernel: {"symbol": "unwrap", "inputs": [["a", "ReadOnly", 1, 1], ["a", "Value", 8, 8], ["out", "Exclusive", 1, 1], ["out", "Value", 8, 8]], "params": [{"name": "a", "kind": "slice", "rank": 0, "element": {"name": "u8", "size": 1, "align": 1}}, {"name": "out", "kind": "disjoint", "rank": 0, "element": {"name": "u8", "size": 1, "align": 1}}]}

declare void @failed() noreturn

define ptx_kernel void @unwrap(ptr %a, i64 %length, ptr %out, i64 %count) {
  %is_inside = icmp ugt i64 %length, 1
  br i1 %is_inside, label %first, label %panic
first:
  %tag = load i8, ptr %a
  %is_wanted = icmp eq i8 %tag, 1
  br i1 %is_wanted, label %second, label %panic
second:
  %place = getelementptr inbounds i8, ptr %a, i64 1
  %payload = load i8, ptr %place, !range !0, !noundef !{}
  store i8 %payload, ptr %out
  ret void
panic:
  call void @failed()
  unreachable
}

!0 = !{i8 0, i8 2}
; check: getelementptr
; not: !range
; check: phi i8
; check: br i1 %is_wanted
