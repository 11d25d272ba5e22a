; Only a kernel stays public. What it calls becomes private and loses its target, and the rest is gone.
; passes: internalize

define void @unused() {
  ret void
}
; not: @unused

define void @helper() "target-cpu"="sm_75" {
  ret void
}
; check: define internal void @helper() {

define ptx_kernel void @main() {
  call void @helper()
  ret void
}
; check: define ptx_kernel void @main()
