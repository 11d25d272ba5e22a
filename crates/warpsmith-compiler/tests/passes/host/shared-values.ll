; A type that threads share may hold numbers, and no reference.
; passes: shared-values

declare void @"warpsmith_device::sys::require_no_pointers"()

define void @number() !dbg !3 {
  call void @"warpsmith_device::sys::require_no_pointers"(), !dbg !DILocation(line: 1, scope: !3)
  ret void
}

define void @reference() !dbg !4 {
  call void @"warpsmith_device::sys::require_no_pointers"(), !dbg !DILocation(line: 2, scope: !4)
  ret void
}
; not: `u32`
; check: error: threads cannot share `&u32`, which is not `DeviceCopy`
; not: error

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_Rust, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "main.rs", directory: "")
!3 = distinct !DISubprogram(name: "require<u32>", file: !2, line: 1, type: !7, spFlags: DISPFlagDefinition, unit: !1, templateParams: !{!DITemplateTypeParameter(name: "T", type: !5)})
!4 = distinct !DISubprogram(name: "require<&u32>", file: !2, line: 2, type: !7, spFlags: DISPFlagDefinition, unit: !1, templateParams: !{!DITemplateTypeParameter(name: "T", type: !6)})
!5 = !DIBasicType(name: "u32", size: 32, encoding: DW_ATE_unsigned)
!6 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "&u32", baseType: !5, size: 64)
!7 = !DISubroutineType(types: !{})
