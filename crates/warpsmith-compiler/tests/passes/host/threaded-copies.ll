; job: {"host": {"bitcode": "", "support": ""}}
; passes: threaded-copies
define void @helper(i1 %flag, ptr %out) !dbg !3 {
  br i1 %flag, label %yes, label %no
yes:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0), !dbg !4
  store i32 1, ptr %out
  ret void
no:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0), !dbg !4
  store i32 2, ptr %out
  ret void
}
; check: @helper
; not: call void
; check: phi i1 [ true, %yes ], [ false, %no ]
; nextln: call void @llvm.nvvm.barrier
; nextln: br i1
; not: call void

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_Rust, file: !2, emissionKind: LineTablesOnly)
!2 = !DIFile(filename: "lib.rs", directory: "")
!3 = distinct !DISubprogram(name: "helper", file: !2, line: 1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !1)
!4 = !DILocation(line: 2, column: 5, scope: !3)
!5 = !DILocation(line: 3, column: 5, scope: !3)
