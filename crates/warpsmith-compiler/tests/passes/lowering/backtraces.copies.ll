; The two calls of the writer are copies of one, as in an unrolled loop. A number would tell nothing, so they pass none.
; passes: backtraces
; job: {"source_root": "/demo"}

define internal void @__warpsmith_panic_0_() noreturn {
  %trail = call i32 asm sideeffect "mov.u32 $0, 0; // the trail", "=r"()
  store volatile i32 %trail, ptr null
  unreachable
}

define ptx_kernel void @k(i1 %which) !dbg !4 {
  br i1 %which, label %first, label %second
first:
  call void @__warpsmith_panic_0_(), !dbg !5
  unreachable
second:
  call void @__warpsmith_panic_0_(), !dbg !5
  unreachable
}
; check: define internal void @__warpsmith_panic_0_()
; nextln: store volatile i32 0
; check: calls: {"files":["src/lib.rs"],"functions":[{"calls":[{"at":[[0,4,5]]}]}]}

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_Rust, file: !3, emissionKind: DebugDirectivesOnly)
!2 = !DISubroutineType(types: !{})
!3 = !DIFile(filename: "src/lib.rs", directory: "/demo")
!4 = distinct !DISubprogram(name: "__warpsmith_entry", file: !3, line: 1, type: !2, spFlags: DISPFlagDefinition, unit: !1)
!5 = !DILocation(line: 4, column: 5, scope: !6, inlinedAt: !DILocation(line: 3, column: 1, scope: !4))
!6 = distinct !DISubprogram(name: "k", file: !3, line: 1, type: !2, spFlags: DISPFlagDefinition, unit: !1)
