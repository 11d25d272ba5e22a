; The `Option` that a range's `next` returns is gone, and the loop branches on its counter alone.
; passes: iterators

declare void @work(i64)

define internal { i1, i64 } @next(ptr %range, i64 %end) {
start:
  %index = load i64, ptr %range
  %has_more = icmp ult i64 %index, %end
  br i1 %has_more, label %step, label %done
step:
  %following = add nuw i64 %index, 1
  store i64 %following, ptr %range
  br label %done
done:
  %is_some = phi i1 [true, %step], [false, %start]
  %tagged = insertvalue { i1, i64 } poison, i1 %is_some, 0
  %option = insertvalue { i1, i64 } %tagged, i64 %index, 1
  ret { i1, i64 } %option
}

define void @each(i64 %end) {
start:
  %range = alloca i64
  store i64 0, ptr %range
  br label %loop
loop:
  %option = call { i1, i64 } @next(ptr %range, i64 %end)
  %is_some = extractvalue { i1, i64 } %option, 0
  br i1 %is_some, label %body, label %exit
body:
  %index = extractvalue { i1, i64 } %option, 1
  call void @work(i64 %index)
  br label %loop
exit:
  ret void
}
; regex: VALUE=%[\w.]+
; check: @each
; check: $(index=$VALUE) = phi i64 [ 0, %start ], [ $(next=$VALUE),
; nextln: $(has_more=$VALUE) = icmp ult i64 $index, %end
; nextln: br i1 $has_more
; check: $next = add nuw i64 $index, 1
; nextln: call void @work(i64 $index)
