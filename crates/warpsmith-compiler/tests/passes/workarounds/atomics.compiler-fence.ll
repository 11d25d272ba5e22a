; A `compiler_fence`, on which the back end would abort, becomes empty assembly. A real fence stays.
; passes: atomics

define void @fences() {
  fence syncscope("singlethread") seq_cst
  fence seq_cst
  ret void
}
; check: @fences
; nextln: call void asm sideeffect "", "~{memory}"()
; nextln: fence seq_cst
