; A kernel marked `fast_math` may reorder and approximate, but never assumes that there is no NaN or
; infinity. The math library's own arithmetic stays exact.
; passes: floats
; kernel: {"symbol": "users", "floats": "Fast"}

declare i1 @warpsmith.is_fast_math()

define i1 @users(float %a, float %b) {
  %quotient = fdiv float %a, %b
  %is_fast = call i1 @warpsmith.is_fast_math()
  ret i1 %is_fast
}
; check: %quotient = fdiv reassoc nsz arcp contract afn float
; nextln: ret i1 true

define float @library(float %a, float %b) !dbg !3 {
  %sum = fadd float %a, %b, !dbg !DILocation(line: 2, scope: !3)
  ret float %sum
}
; check: %sum = fadd float

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_Rust, file: !2, emissionKind: DebugDirectivesOnly)
!2 = !DIFile(filename: "/warpsmith-device/src/math/sine.rs", directory: "")
!3 = distinct !DISubprogram(name: "library", file: !2, line: 1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !1)
