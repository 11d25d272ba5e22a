; A loop that ends with `if x < best { best = x; nearest = k }` stays one loop, and chooses with selects.
; passes: latches, o3

define i32 @nearest(ptr %distances, i32 %count) {
start:
  br label %test
test:
  %k = phi i32 [0, %start], [%next, %body], [%next, %better]
  %best = phi float [1.0e6, %start], [%best, %body], [%x, %better]
  %nearest = phi i32 [0, %start], [%nearest, %body], [%k, %better]
  %goes_on = icmp ult i32 %k, %count
  br i1 %goes_on, label %body, label %end
body:
  %next = add nuw i32 %k, 1
  %place = getelementptr inbounds float, ptr %distances, i32 %k
  %x = load float, ptr %place
  %is_better = fcmp olt float %x, %best
  br i1 %is_better, label %better, label %test
better:
  br label %test
end:
  ret i32 %nearest
}
; The loop is one block, which jumps back to itself.
; check: $(=(?m)^)$(loop=[\w.]+):$(=.*\n +%[\w.]+) = phi
; not: br
; check: $(is_better=%[\w.]+) = fcmp olt
; not: br
; check: select i1 $is_better
; not: br
; check: br i1 $(=.*)label %$loop
