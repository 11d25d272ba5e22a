; A pointer that starts at a multiple of 16 bytes and moves on by 16 loads a record at once. One that moves on
; by 12 does not.
; passes: alignments, emit

define ptx_kernel void @records(ptr align 16 %start, ptr %end, ptr %out) {
  br label %loop
loop:
  %record = phi ptr [%start, %0], [%next, %loop]
  %x = load i32, ptr %record, align 4
  %second = getelementptr i8, ptr %record, i64 4
  %y = load i32, ptr %second, align 4
  %sum = add i32 %x, %y
  store volatile i32 %sum, ptr %out
  %next = getelementptr i8, ptr %record, i64 16
  %is_done = icmp eq ptr %next, %end
  br i1 %is_done, label %done, label %loop
done:
  ret void
}
; check: .entry records(
; check: ld.global.v2.b32

define ptx_kernel void @triples(ptr align 16 %start, ptr %end, ptr %out) {
  br label %loop
loop:
  %record = phi ptr [%start, %0], [%next, %loop]
  %x = load i32, ptr %record, align 4
  %second = getelementptr i8, ptr %record, i64 4
  %y = load i32, ptr %second, align 4
  %sum = add i32 %x, %y
  store volatile i32 %sum, ptr %out
  %next = getelementptr i8, ptr %record, i64 12
  %is_done = icmp eq ptr %next, %end
  br i1 %is_done, label %done, label %loop
done:
  ret void
}
; check: .entry triples(
; not: .v2
