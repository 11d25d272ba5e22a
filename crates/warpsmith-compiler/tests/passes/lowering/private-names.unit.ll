; When a kernel is compiled on its own, its private symbols carry its name, so that they differ from
; another kernel's in the joined PTX. The kernel's own name stays.
; passes: private-names
; unit: main

define internal void @helper() {
  ret void
}
; check: define internal void @"helper$$in$$main"()

define ptx_kernel void @main() {
  call void @helper()
  ret void
}
; check: define ptx_kernel void @main()
