; The device crate's files are known by the folder that its allocator is in, whatever that is called.
; The user's files keep their paths.
; passes: sources

define void @__warpsmith_alloc() !dbg !4 {
  ret void
}

define void @sine() !dbg !5 {
  ret void
}

define void @users() !dbg !6 {
  ret void
}

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_Rust, file: !9, emissionKind: DebugDirectivesOnly)
!2 = !DISubroutineType(types: !{})
!4 = distinct !DISubprogram(name: "alloc", file: !7, line: 1, type: !2, spFlags: DISPFlagDefinition, unit: !1)
!5 = distinct !DISubprogram(name: "sine", file: !8, line: 1, type: !2, spFlags: DISPFlagDefinition, unit: !1)
!6 = distinct !DISubprogram(name: "users", file: !9, line: 1, type: !2, spFlags: DISPFlagDefinition, unit: !1)
!7 = !DIFile(filename: "src/heap.rs", directory: "/vendor/renamed")
!8 = !DIFile(filename: "src/math/sine.rs", directory: "/vendor/renamed")
!9 = !DIFile(filename: "src/math/mine.rs", directory: "/demo")
; unordered: !DIFile(filename: "/warpsmith-device/src/heap.rs", directory: "")
; unordered: !DIFile(filename: "/warpsmith-device/src/math/sine.rs", directory: "")
; unordered: !DIFile(filename: "src/math/mine.rs", directory: "/demo")
