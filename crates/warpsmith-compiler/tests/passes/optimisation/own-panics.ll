; Two checks in a loop that shared a panic each get their own, which reports that check's index.
; passes: own-panics

declare void @out_of_bounds(i64) noreturn

define ptx_kernel void @twice(ptr %indices, i64 %length) {
start:
  br label %first
first:
  %i = load volatile i64, ptr %indices
  %has_i = icmp ult i64 %i, %length
  br i1 %has_i, label %second, label %panic
second:
  %j = load volatile i64, ptr %indices
  %has_j = icmp ult i64 %j, %length
  br i1 %has_j, label %first, label %panic
panic:
  %index = phi i64 [%i, %first], [%j, %second]
  call void @out_of_bounds(i64 %index)
  unreachable
}
; check: br i1 %has_i, label %second, label %$(own=\d+)
; check: br i1 %has_j, label %first, label %panic
; check: $(index=%\w+) = phi i64 [ %j, %second ]
; nextln: call void @out_of_bounds(i64 $index)
; check: $(=(?m)^)$own:
; nextln: call void @out_of_bounds(i64 %i)
