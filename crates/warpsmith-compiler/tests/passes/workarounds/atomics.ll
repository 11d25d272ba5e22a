; An update that acquires and releases has a fence on each side. A relaxed one has none.
; passes: atomics, emit

define ptx_kernel void @ordered(ptr %counter) {
  %old = atomicrmw add ptr %counter, i32 1 acq_rel
  ret void
}
; check: .entry ordered
; check: fence.acq_rel.sys;
; check: atom.
; check: fence.acq_rel.sys;

define ptx_kernel void @relaxed(ptr %counter) {
  %old = atomicrmw add ptr %counter, i32 1 monotonic
  ret void
}
; check: .entry relaxed
; not: fence
