// Critical sections and the lock routines. The program owns the storage: 32 zero bytes for the
// name of a critical section, and a pointer's worth for a lock.
#include "runtime/backends/cpu/openmp/entry_points.h"
#include "runtime/backends/cpu/openmp/team.h"

namespace ferry::backends::cpu {
namespace {

void enterCritical(Place, Unused, Lock* name) { name->lock(); }
void leaveCritical(Place, Unused, Lock* name) { name->unlock(); }

void initLock(Lock* lock) { new (lock) Lock; }
void setLock(Lock* lock) { lock->lock(); }
void unsetLock(Lock* lock) { lock->unlock(); }
int32_t testLock(Lock* lock) { return lock->tryLock(); }

struct NestLock {
  Lock lock;
  std::atomic<const Task*> owner = nullptr;
  int32_t depth = 0;
};

void initNestLock(NestLock** handle) { *handle = new NestLock; }
void destroyNestLock(NestLock** handle) { delete *handle; }

int32_t acquireNestLock(NestLock& nest, bool wait) {
  const Task* task = currentThread().task;
  if (nest.owner != task) {
    if (wait)
      nest.lock.lock();
    else if (!nest.lock.tryLock())
      return 0;
    nest.owner = task;
  }
  return ++nest.depth;
}

void setNestLock(NestLock** handle) { acquireNestLock(**handle, true); }
int32_t testNestLock(NestLock** handle) { return acquireNestLock(**handle, false); }

void unsetNestLock(NestLock** handle) {
  NestLock& nest = **handle;
  if (--nest.depth != 0) return;
  nest.owner = nullptr;
  nest.lock.unlock();
}

}  // namespace

// A hint is a last argument, which these functions do not read.
EntryPoints lockEntryPoints() {
  return {{"__kmpc_critical", enterCritical},
          {"__kmpc_critical_with_hint", enterCritical},
          {"__kmpc_end_critical", leaveCritical},
          {"__ferry_begin_combine", setLock},
          {"__ferry_end_combine", unsetLock},
          {"omp_init_lock", initLock},
          {"omp_init_lock_with_hint", initLock},
          {"omp_destroy_lock", initLock},
          {"omp_set_lock", setLock},
          {"omp_unset_lock", unsetLock},
          {"omp_test_lock", testLock},
          {"omp_init_nest_lock", initNestLock},
          {"omp_init_nest_lock_with_hint", initNestLock},
          {"omp_destroy_nest_lock", destroyNestLock},
          {"omp_set_nest_lock", setNestLock},
          {"omp_unset_nest_lock", unsetNestLock},
          {"omp_test_nest_lock", testNestLock}};
}

}  // namespace ferry::backends::cpu
