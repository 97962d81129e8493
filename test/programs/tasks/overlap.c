// Deferred target tasks run beside the one host thread and beside each other. Each check would
// never end otherwise: the two sides wait for each other through fine-grained memory.
// DEVICES: cpu:2 sim:h100:2 sim:mi300x:2 hsa:2
#include "../check.h"

static int* flags;

static void raise_flag(int* flag) {
#pragma omp atomic write seq_cst
  *flag = 1;
}

static void await_flag(int* flag) {
  for (int raised = 0; !raised;) {
#pragma omp atomic read seq_cst
    raised = *flag;
  }
}

static void start_handshake(int* raises, int* awaits, int device) {
#pragma omp target nowait is_device_ptr(raises, awaits) device(device) depend(out : *raises)
  {
    raise_flag(raises);
    await_flag(awaits);
  }
}

static void with_the_host_and_with_transfers(void) {
  static double buffer[1 << 16];
  start_handshake(flags, flags + 1, 0);
  await_flag(flags);
#pragma omp taskgroup
  {
#pragma omp target enter data map(to : buffer) nowait
  }
#pragma omp target exit data map(from : buffer)
  raise_flag(flags + 1);
#pragma omp taskwait
}

static void across_devices(void) {
  start_handshake(flags + 2, flags + 3, 0);
  start_handshake(flags + 3, flags + 2, 1);
#pragma omp taskwait
}

static void a_chain_goes_on_without_the_host(void) {
  int* last = flags + 6;
  start_handshake(flags + 4, flags + 5, 0);
#pragma omp target nowait is_device_ptr(last) depend(in : flags[4])
  raise_flag(last);
  raise_flag(flags + 5);
  await_flag(last);
#pragma omp taskwait
}

static void a_waiting_host_task_does_not_hold_up_its_creator(void) {
  int ran = 0;
  start_handshake(flags + 7, flags + 8, 0);
#pragma omp task depend(in : flags[7]) shared(ran)
  ran = flags[8];
  raise_flag(flags + 8);
#pragma omp taskwait
  CHECK(ran);
}

int main(void) {
  omp_alloctrait_t trait = {omp_atk_atomic_scope, omp_atv_all};
  omp_allocator_handle_t fine_grained = omp_init_allocator(omp_default_mem_space, 1, &trait);
  flags = omp_calloc(16, sizeof *flags, fine_grained);
  with_the_host_and_with_transfers();
  across_devices();
  a_chain_goes_on_without_the_host();
#pragma omp parallel num_threads(2)
#pragma omp single
  a_waiting_host_task_does_not_hold_up_its_creator();
  omp_free(flags, fine_grained);
}
