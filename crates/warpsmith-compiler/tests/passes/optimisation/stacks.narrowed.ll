; This walk raises its count in 32 bits, with no wrapping, and is still seen to be a stack.
; passes: stacks

define void @walk(ptr %links) {
start:
  %stack = alloca [128 x i8], align 4
  call void @llvm.memset.p0.i64(ptr %stack, i8 0, i64 128, i1 false)
  br label %pop
pop:
  %len = phi i64 [1, %start], [%after, %next]
  %top = add i64 %len, -1
  %place = getelementptr inbounds i32, ptr %stack, i64 %top
  %node = load i32, ptr %place
  %link = getelementptr i32, ptr %links, i32 %node
  %child = load volatile i32, ptr %link
  %is_leaf = icmp eq i32 %child, 0
  br i1 %is_leaf, label %next, label %push
push:
  %above = getelementptr inbounds i32, ptr %stack, i64 %len
  store i32 %child, ptr %place
  store i32 %child, ptr %above
  %narrow = trunc nuw i64 %len to i32
  %sum = add nuw i32 %narrow, 1
  %longer = zext i32 %sum to i64
  br label %next
next:
  %after = phi i64 [%top, %pop], [%longer, %push]
  %is_empty = icmp eq i64 %after, 0
  br i1 %is_empty, label %end, label %pop
end:
  ret void
}
; check: @llvm.memset.p0.i64(ptr %stack, i8 0, i64 4,
