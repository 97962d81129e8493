; The six words of a vector's descriptor become parameters.
; RUN: --offload-arch=sm_90 -passes=descriptor-arguments
; CHECK: define void @__omp_offloading_main_l7(ptr {{.*}}, ptr [[DATA:%[0-9]+]], i64 %1, i64 %2, i64 %3, i64 %4, i64 %5)
; CHECK: store ptr [[DATA]]
; CHECK: %data = load ptr, ptr %descriptor

define void @__omp_offloading_main_l7(ptr "ferry-fixed-descriptor-rank"="1" %x) {
  %data = load ptr, ptr %x
  store float 0.0, ptr %data
  ret void
}
