; The pointer that goes round beside the offset is computed from the offset instead.
; passes: spare-pointers

@tile = external global [4096 x i8]

define void @walk() {
start:
  br label %loop
loop:
  %offset = phi i32 [0, %start], [%next, %loop]
  %element = phi ptr [@tile, %start], [%later, %loop]
  %value = load volatile i32, ptr %element
  %next = add i32 %offset, 16
  %wide = zext i32 %next to i64
  %later = getelementptr i8, ptr @tile, i64 %wide
  %is_done = icmp eq i32 %next, 4096
  br i1 %is_done, label %end, label %loop
end:
  ret void
}
; regex: VALUE=%\w+
; not: phi ptr
; check: $(index=$VALUE) = zext i32 %offset to i64
; nextln: $(address=$VALUE) = getelementptr i8, ptr @tile, i64 $index
; nextln: load volatile i32, ptr $address
