; The functions of C's library that `core` calls on the host. For a kernel crate, `compiler_builtins` has them.

define linkonce_odr i32 @memcmp(ptr %left, ptr %right, i64 %length) nounwind {
start:
  br label %test
test:
  %index = phi i64 [ 0, %start ], [ %next, %compare ]
  %more = icmp ult i64 %index, %length
  br i1 %more, label %compare, label %equal
compare:
  %at.left = getelementptr inbounds i8, ptr %left, i64 %index
  %at.right = getelementptr inbounds i8, ptr %right, i64 %index
  %a = load i8, ptr %at.left
  %b = load i8, ptr %at.right
  %next = add nuw i64 %index, 1
  %same = icmp eq i8 %a, %b
  br i1 %same, label %test, label %different
different:
  %wide.a = zext i8 %a to i32
  %wide.b = zext i8 %b to i32
  %order = sub nsw i32 %wide.a, %wide.b
  ret i32 %order
equal:
  ret i32 0
}

define linkonce_odr i32 @bcmp(ptr %left, ptr %right, i64 %length) nounwind {
  %order = call i32 @memcmp(ptr %left, ptr %right, i64 %length)
  ret i32 %order
}

define linkonce_odr i64 @strlen(ptr %text) nounwind {
start:
  br label %test
test:
  %index = phi i64 [ 0, %start ], [ %next, %test ]
  %at = getelementptr inbounds i8, ptr %text, i64 %index
  %byte = load i8, ptr %at
  %next = add nuw i64 %index, 1
  %ends = icmp eq i8 %byte, 0
  br i1 %ends, label %done, label %test
done:
  ret i64 %index
}
