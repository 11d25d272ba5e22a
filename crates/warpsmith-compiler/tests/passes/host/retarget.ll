; passes: retarget
module asm "nop"

define fastcc void @helper(ptr %at) uwtable "probe-stack"="inline-asm" "target-cpu"="x86-64" section ".text.helper" {
  %pair = load <2 x float>, ptr %at
  %sum = fadd <2 x float> %pair, %pair
  store <2 x float> %sum, ptr %at
  ret void
}
; not: module asm
; check: define void @helper(ptr %at) #0 {
; check: fadd float
; check: fadd float
; check: attributes #0 = { nounwind }
