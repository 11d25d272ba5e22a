; An atomic addition whose result nobody reads becomes a `red`. One whose result is read stays, and so does
; an exchange, which has no such form.
; passes: reductions, emit

define ptx_kernel void @count(ptr %at) {
  %unread = call i32 asm sideeffect "atom.relaxed.gpu.add.u32 ${0}, [${1}], ${2};", "=r,l,r"(ptr %at, i32 1) #0
  %read = call i32 asm sideeffect "atom.relaxed.gpu.add.u32 ${0}, [${1}], ${2};", "=r,l,r"(ptr %at, i32 1) #0
  store i32 %read, ptr %at
  %swapped = call i32 asm sideeffect "atom.relaxed.gpu.exch.b32 ${0}, [${1}], ${2};", "=r,l,r"(ptr %at, i32 1) #0
  ret void
}
; check: .entry count
; check: red.relaxed.gpu.add.u32 [$(=%rd\d+)], $(=%r\d+);
; check: atom.relaxed.gpu.add.u32
; check: atom.relaxed.gpu.exch.b32

; A fence can acquire through an `atom`, but not through a `red`.
define ptx_kernel void @acquires(ptr %at) {
  %unread = call i32 asm sideeffect "atom.relaxed.gpu.add.u32 ${0}, [${1}], ${2};", "=r,l,r"(ptr %at, i32 1) #0
  fence acquire
  ret void
}
; check: .entry acquires
; check: atom.relaxed.gpu.add.u32

attributes #0 = { "warpsmith.operation"="atomic_update" }
