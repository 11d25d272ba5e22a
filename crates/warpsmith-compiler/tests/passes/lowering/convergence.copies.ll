; A call of a function with a barrier in it is not copied into the two paths that lead to it, which would
; make threads wait at different barriers.
; passes: convergence, iterators

declare void @llvm.nvvm.barrier.cta.sync.aligned.all(i32)
declare void @work(i32)

define void @meet() noinline {
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  ret void
}

define void @twice(i1 %is_first) {
  br i1 %is_first, label %before, label %middle
before:
  call void @work(i32 1)
  br label %middle
middle:
  call void @meet()
  br i1 %is_first, label %after, label %end
after:
  call void @work(i32 2)
  br label %end
end:
  ret void
}
; check: @twice
; check: call void @meet()
; not: call void @meet()
