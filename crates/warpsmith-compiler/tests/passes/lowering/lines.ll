; A store that was inlined from the device crate is placed at the line of the user's call.
; passes: lines, emit

define ptx_kernel void @set(ptr %cell) !dbg !3 {
  store i32 1, ptr %cell, !dbg !DILocation(line: 500, column: 9, scope: !4, inlinedAt: !5)
  ret void
}
; not: .loc$(=\s+\d+) 500
; check: .loc$(=\s+\d+) 12 5
; not: .loc
; check: st.global

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_Rust, file: !6, emissionKind: DebugDirectivesOnly)
!2 = !DISubroutineType(types: !{})
!3 = distinct !DISubprogram(name: "set", file: !6, line: 10, type: !2, spFlags: DISPFlagDefinition, unit: !1)
!4 = distinct !DISubprogram(name: "store", file: !7, line: 499, type: !2, spFlags: DISPFlagDefinition, unit: !1)
!5 = !DILocation(line: 12, column: 5, scope: !3)
!6 = !DIFile(filename: "src/lib.rs", directory: "/demo")
!7 = !DIFile(filename: "/warpsmith-device/src/cell.rs", directory: "")
