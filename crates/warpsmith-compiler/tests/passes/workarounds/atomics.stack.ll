; PTX has no atomics on a thread's stack, so an address that may be there is tested first. A kernel's
; parameter cannot point there.
; passes: atomics, emit

define i32 @anywhere(ptr %counter) {
  %old = atomicrmw add ptr %counter, i32 1 monotonic
  ret i32 %old
}
; check: anywhere(
; check: isspacep.local
; unordered: atom.
; unordered: add.s32

define ptx_kernel void @global(ptr %counter) {
  %old = atomicrmw add ptr %counter, i32 1 monotonic
  ret void
}
; check: .entry global
; not: isspacep
; check: atom.
