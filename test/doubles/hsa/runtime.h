// A stand-in for ROCr that holds its caller to the HSA specification, to AMD's extensions, and to
// the metadata of the code objects that it loads.
//
//   DOUBLE_MODEL   mi300x (default), mi300a, mi250x or radeon
//   DOUBLE_DRIVER  old: does not know the queries that ROCm 6 added, and locks memory without SVM
//   DOUBLE_PEERS   0: the GPUs cannot reach each other's memory
//   HSA_XNACK      as for ROCr
#pragma once

#pragma GCC visibility push(default)
#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>
#pragma GCC visibility pop

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "doubles/common/machine.h"
#include "doubles/common/referee.h"
#include "doubles/common/timeline.h"
#include "doubles/hsa/metadata.h"
#include "runtime/backends/hsa/api.h"

namespace ferry::doubles {

inline constexpr hsa_agent_t kCpu{1};
inline constexpr uint64_t kNanosecondsPerTick = 10;

struct Runtime {
  int references = 0;
  std::string processor;
  bool apu = false;
  bool xnack = false;
  bool old = false;
  bool peers = true;
  bool copies_timed = false;
  bool faulted = false;  // all work has stopped for good
  std::unique_ptr<Machine> machine;
  std::set<const void*> objects;  // live signals, queues, readers and executables
  std::map<const char*, size_t, std::greater<>> reservations;
  std::vector<std::pair<hsa_amd_system_event_callback_t, void*>> event_handlers;
};

Runtime& runtime();

inline hsa_agent_t agentOf(int gpu) { return {kCpu.handle + 1 + gpu}; }
// -1 for the CPU.
int gpuOf(hsa_agent_t agent);

// On a clock whose zero is not the host's.
uint64_t ticks();

// Handles are addresses.
template <typename Object>
Object& live(uint64_t handle, const char* what) {
  auto* object = reinterpret_cast<Object*>(handle);
  require(runtime().objects.contains(object), "a {} that does not exist", what);
  return *object;
}

template <typename Object>
uint64_t adopt(Object* object) {
  runtime().objects.insert(object);
  return reinterpret_cast<uint64_t>(object);
}

template <typename Object>
hsa_status_t destroy(Object& object) {
  runtime().objects.erase(&object);
  delete &object;
  return HSA_STATUS_SUCCESS;
}

template <typename Value>
hsa_status_t answer(void* out, Value value) {
  *static_cast<Value*>(out) = value;
  return HSA_STATUS_SUCCESS;
}

// The frame of a function that may fail.
template <typename Body>
hsa_status_t inRuntime(const char* function, Body body) {
  Call call(function);
  require(runtime().references > 0, "{} outside hsa_init and hsa_shut_down", function);
  return call.fails() ? HSA_STATUS_ERROR : body();
}

enum class PoolKind {
  HostFine,
  HostExtended,
  Kernarg,
  HostCoarse,
  Group,
  DeviceFine,
  DeviceCoarse
};

inline PoolKind kindOf(uint64_t pool) { return static_cast<PoolKind>(pool % 16); }

// Whether `gpu` has the memory in its page table.
bool isMapped(const Block& block, int gpu);

struct Signal {
  hsa_signal_value_t value = 0;
  int pending_uses = 0;  // packets and copies that will complete it or that wait for it
  std::function<void(hsa_signal_value_t)> doorbell;
  enum class Stamp { None, Dispatch, Copy } stamp = Stamp::None;
  uint64_t start = 0, end = 0;
};

// Adds the step that runs `work` once `awaited` are all zero, then completes the signal `done`.
// Null handles are left out. `stamp` says which timestamps `done` gets.
void submit(const std::shared_ptr<Lane>& lane, const std::vector<hsa_signal_t>& awaited,
            hsa_signal_t done, Signal::Stamp stamp, std::function<void()> work);

struct Executable;

struct Symbol {
  Executable* owner = nullptr;
  std::string name;  // of a kernel, without ".kd"
  uint32_t size = 0;
  bool is_kernel = false;
  // The rest is for kernels, and comes from the descriptor that the hardware reads.
  uint32_t group_bytes = 0, private_bytes = 0, kernarg_bytes = 0;
  bool dynamic_stack = false;
  KernelMetadata metadata;
};

struct Executable {
  bool frozen = false;
  const void* reader = nullptr;
  Twin twin;
  std::map<std::string, Symbol> symbols;
  int pending_launches = 0;
};

}  // namespace ferry::doubles
