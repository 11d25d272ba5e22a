; The marker of `unroll!` is removed, and its loop is unrolled as many times as it asks for.
; passes: unroll, o3

declare void @warpsmith.unroll(i64)
declare void @work(i32)

define void @in_pairs() {
start:
  br label %loop
loop:
  %index = phi i32 [0, %start], [%next, %loop]
  call void @warpsmith.unroll(i64 2)
  call void @work(i32 %index)
  %next = add i32 %index, 1
  %is_done = icmp eq i32 %next, 1000
  br i1 %is_done, label %end, label %loop
end:
  ret void
}
; not: call void @warpsmith.unroll
; check: call void @work
; check: call void @work
; not: call void
; check: ret void
