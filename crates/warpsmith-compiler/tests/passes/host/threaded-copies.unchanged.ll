; job: {"host": {"bitcode": "", "support": ""}}
; passes: threaded-copies
; A macro has put two barriers in a row at one place, and the other arm has one at a place of its own.
define void @helper(i1 %flag) !dbg !3 {
  br i1 %flag, label %first, label %other
first:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0), !dbg !4
  br label %second
second:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0), !dbg !4
  ret void
other:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0), !dbg !5
  ret void
}
; check: @helper

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_Rust, file: !2, emissionKind: LineTablesOnly)
!2 = !DIFile(filename: "lib.rs", directory: "")
!3 = distinct !DISubprogram(name: "helper", file: !2, line: 1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !1)
!4 = !DILocation(line: 2, column: 5, scope: !3)
!5 = !DILocation(line: 3, column: 5, scope: !3)
