; passes: shared-instances
declare void @_ZN4core9panicking13assert_failed17h0123456789abcdefE(ptr, ptr)
declare void @"_ZN5alloc7raw_vec19RawVec$LT$T$C$A$GT$8grow_one17h0123456789abcdefE"(ptr)

define void @push(ptr %a, ptr %b) !dbg !3 {
  call void @_ZN4core9panicking13assert_failed17h0123456789abcdefE(ptr %a, ptr %b), !dbg !10
  call void @_ZN4core9panicking13assert_failed17h0123456789abcdefE(ptr %b, ptr %a), !dbg !11
  call void @"_ZN5alloc7raw_vec19RawVec$LT$T$C$A$GT$8grow_one17h0123456789abcdefE"(ptr %a), !dbg !11
  ret void
}
; check: define void @push
; nextln: call void @__warpsmith_assert_failed_u32(ptr %a, ptr %b)
; The variables are out of scope here.
; nextln: call void @__warpsmith_assert_failed_Unknown(ptr %b, ptr %a)
; nextln: call void @__warpsmith_grow_one_4(ptr %a)

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_Rust, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "main.rs", directory: "")
!3 = distinct !DISubprogram(name: "push_mut<u32>", file: !2, line: 1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !1, templateParams: !{!4}, retainedNodes: !{!8, !9})
!4 = !DITemplateTypeParameter(name: "T", type: !5)
!5 = !DIBasicType(name: "u32", size: 32, encoding: DW_ATE_unsigned)
!6 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "&u32", baseType: !5, size: 64)
!7 = distinct !DILexicalBlock(scope: !3, file: !2, line: 2)
!8 = !DILocalVariable(name: "left_val", scope: !7, type: !6)
!9 = !DILocalVariable(name: "right_val", scope: !7, type: !6)
!10 = !DILocation(line: 2, scope: !7)
!11 = !DILocation(line: 3, scope: !3)
