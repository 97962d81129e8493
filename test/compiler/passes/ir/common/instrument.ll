; The checker hears of the team's start, of the store and of the barrier.
; RUN: -fsanitize=offload -passes=instrument
; CHECK-LABEL: define void @__omp_offloading_main_l7
; CHECK: call void @__ferry_check_step
; CHECK: call void @__ferry_check_device(ptr %x, i64 4
; CHECK: store i32 1, ptr %x
; CHECK-NEXT: call void @__ferry_check_step
; CHECK-NEXT: call void @__kmpc_barrier

define void @__omp_offloading_main_l7(ptr %x) !dbg !3 {
  store i32 1, ptr %x, !dbg !DILocation(line: 2, scope: !3)
  call void @__kmpc_barrier(ptr null, i32 0)
  ret void
}

declare void @__kmpc_barrier(ptr, i32)

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "k", file: !1, type: !DISubroutineType(types: !{null}), unit: !0, spFlags: DISPFlagDefinition)
