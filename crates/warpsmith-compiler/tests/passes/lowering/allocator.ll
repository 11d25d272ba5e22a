; The calls that `alloc` makes of an allocator go to the device crate's.
; passes: allocator

declare ptr @"__rustc::__rust_alloc"(i64, i64)

define ptr @__warpsmith_alloc(i64 %size, i64 %align) {
  ret ptr null
}

define ptr @new_box() {
  %box = call ptr @"__rustc::__rust_alloc"(i64 4, i64 4)
  ret ptr %box
}
; check: %box = call ptr @__warpsmith_alloc(i64 4, i64 4)
