; The function that writes the record copies the word of its own thread.
; passes: element-words
; kernel: {"symbol": "named", "block": [64, 1, 1]}

declare void @panic.put_element(ptr addrspace(1))
declare void @warpsmith.set_element(i64)

define void @writer(ptr addrspace(1) %record) {
  call void @panic.put_element(ptr addrspace(1) %record)
  ret void
}

define ptx_kernel void @named(i64 %ordinal) {
  call void @warpsmith.set_element(i64 %ordinal)
  ret void
}
; check: @__warpsmith_shared.panic_element. = external global [512 x i8]
; check: define void @writer
; check: load i64
; nextln: getelementptr
; sameln: %record, i64 40
; nextln: store i64
