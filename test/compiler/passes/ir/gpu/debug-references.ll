; A debugger is to show the mapped variable, and not its address.
; RUN: --offload-arch=sm_90 -passes=debug-references
; CHECK: !DILocalVariable(name: "sum", {{.*}}type: [[TYPE:![0-9]+]])
; CHECK: [[TYPE]] = !DIDerivedType(tag: DW_TAG_reference_type

define void @region_debug__(ptr %sum) !dbg !3 {
    #dbg_value(ptr %sum, !4, !DIExpression(), !DILocation(line: 1, scope: !3))
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "region", file: !1, type: !DISubroutineType(types: !{null}), unit: !0, spFlags: DISPFlagDefinition)
!4 = !DILocalVariable(name: "sum", arg: 1, scope: !3, type: !5)
!5 = !DIDerivedType(tag: DW_TAG_restrict_type, baseType: !6)
!6 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !DIBasicType(name: "int"))
