; A pointer to AMD's shared memory still takes 32 bits where it is stored.
; RUN: --offload-arch=sim-amd -passes=sim-widen-pointers
; CHECK: [[LOW:%.+]] = ptrtoint ptr addrspace(3) %shared to i32
; CHECK: store i32 [[LOW]], ptr %slot

define void @work(ptr addrspace(3) %shared, ptr %slot) {
  store ptr addrspace(3) %shared, ptr %slot
  ret void
}
