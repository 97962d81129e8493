// Signals, and the timestamps that they carry.
#include <algorithm>
#include <utility>

#include "doubles/hsa/runtime.h"

namespace ferry::doubles {
namespace {

Signal& signalOf(hsa_signal_t signal) { return live<Signal>(signal.handle, "signal"); }

template <typename Times>
hsa_status_t readTimes(hsa_signal_t handle, Signal::Stamp wanted, Times* times) {
  const Signal& signal = signalOf(handle);
  require(signal.value == 0 && signal.stamp == wanted, "the signal has no such timestamps");
  return answer(times, Times{signal.start, signal.end});
}

}  // namespace

void submit(const std::shared_ptr<Lane>& lane, const std::vector<hsa_signal_t>& awaited,
            hsa_signal_t done, Signal::Stamp stamp, std::function<void()> work) {
  std::vector<Signal*> inputs;
  for (hsa_signal_t signal : awaited)
    if (signal.handle != 0) inputs.push_back(&signalOf(signal));
  for (Signal* input : inputs) input->pending_uses++;
  Signal* output = done.handle != 0 ? &signalOf(done) : nullptr;
  if (output) {
    require(output->value == 1 && output->pending_uses == 0, "a completion signal is not fresh");
    output->pending_uses++;
  }
  auto run = [=, work = std::move(work)] {
    uint64_t start = ticks();
    if (!runtime().faulted) work();
    if (runtime().faulted) return;
    for (Signal* input : inputs) input->pending_uses--;
    if (output) *output = {0, output->pending_uses - 1, {}, stamp, start, ticks()};
  };
  auto ready = [=] {
    return runtime().faulted ||
           std::ranges::all_of(inputs, [](Signal* input) { return input->value == 0; });
  };
  timeline::push(lane, {run, ready});
}

}  // namespace ferry::doubles

using namespace ferry::doubles;

hsa_status_t hsa_signal_create(hsa_signal_value_t value, uint32_t count,
                               const hsa_agent_t* consumers, hsa_signal_t* signal) {
  return inRuntime(__func__, [&] {
    require(count == 0 && !consumers, "a signal that not every agent may wait for");
    return answer(signal, adopt(new Signal{.value = value}));
  });
}

hsa_status_t hsa_signal_destroy(hsa_signal_t signal) {
  Call call(__func__);
  require(signalOf(signal).pending_uses == 0, "a signal is destroyed while it is in use");
  return destroy(signalOf(signal));
}

hsa_signal_value_t hsa_signal_load_scacquire(hsa_signal_t signal) {
  Call call(__func__);
  if (signalOf(signal).value != 0) timeline::nudge();
  return signalOf(signal).value;
}

void hsa_signal_silent_store_relaxed(hsa_signal_t handle, hsa_signal_value_t value) {
  Call call(__func__);
  Signal& signal = signalOf(handle);
  require(!signal.doorbell, "a doorbell is rung silently");
  require(signal.pending_uses == 0, "a signal is reset while it is in use");
  signal = {.value = value};
}

void hsa_signal_store_screlease(hsa_signal_t handle, hsa_signal_value_t value) {
  Call call(__func__);
  Signal& signal = signalOf(handle);
  require(signal.doorbell != nullptr, "the double takes stores only to doorbells");
  signal.doorbell(value);
}

// The specification lets a wait return early, so every other one does.
hsa_signal_value_t hsa_signal_wait_scacquire(hsa_signal_t handle, hsa_signal_condition_t condition,
                                             hsa_signal_value_t bound, uint64_t timeout,
                                             hsa_wait_state_t /*state*/) {
  Call call(__func__);
  require(condition == HSA_SIGNAL_CONDITION_LT, "a wait that would miss a failed copy");
  require(timeout != UINT64_MAX, "a wait that a fault would hang");
  Signal& signal = signalOf(handle);
  static bool early = false;
  early = !early;
  if (!early) timeline::runUntil([&] { return signal.value < bound || runtime().faulted; });
  return signal.value;
}

hsa_status_t hsa_amd_profiling_async_copy_enable(bool enable) {
  return inRuntime(__func__, [&] { return answer(&runtime().copies_timed, enable); });
}

hsa_status_t hsa_amd_profiling_get_dispatch_time(hsa_agent_t /*agent*/, hsa_signal_t signal,
                                                 hsa_amd_profiling_dispatch_time_t* times) {
  return inRuntime(__func__, [&] { return readTimes(signal, Signal::Stamp::Dispatch, times); });
}

hsa_status_t hsa_amd_profiling_get_async_copy_time(hsa_signal_t signal,
                                                   hsa_amd_profiling_async_copy_time_t* times) {
  return inRuntime(__func__, [&] { return readTimes(signal, Signal::Stamp::Copy, times); });
}
