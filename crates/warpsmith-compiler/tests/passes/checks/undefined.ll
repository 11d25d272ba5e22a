; A symbol that is used and never defined is an error. The driver's own functions are not, and nor is a
; symbol that nothing uses.
; passes: undefined

declare ptr @malloc(i64)
declare void @unused()
declare void @puts(ptr)

define ptx_kernel void @greet() {
  %text = call ptr @malloc(i64 8)
  call void @puts(ptr %text)
  ret void
}
; not: error
; check: error: `puts` is not defined on the GPU
; not: error
