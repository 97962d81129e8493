; The image uses the heap, and says so by exporting its variable.
; RUN: --offload-arch=sm_90 -passes=define-host-variables
; CHECK: @__ferry_heap = protected {{.*}}externally_initialized global ptr null
; CHECK-NOT: __ferry_messages

@__ferry_heap = external addrspace(1) global ptr
