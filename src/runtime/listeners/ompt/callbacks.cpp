// libomp finds and starts the tool, and keeps the callbacks that it registers. Ferry asks libomp
// for the device callbacks, and turns its own events into calls of them and into trace records.
//
// A tool that traces a device gets true times in the records, so the callbacks only bracket the
// queueing of each operation. Any other has just the callbacks to go by, and reads the data or its
// own clock in them, so each operation is waited for.
#include "runtime/listeners/ompt/callbacks.h"

#include <atomic>
#include <map>
#include <set>
#include <unordered_map>
#include <utility>

#include "runtime/events/stream.h"
#include "runtime/listeners/ompt/device_trace.h"
#include "runtime/listeners/thread_number.h"
#include "support/clock.h"

extern "C" void ompt_libomp_connect(ompt_start_tool_result_t* result);

namespace ferry::listeners {
namespace {

using events::Directive;
using events::DirectiveKind;

struct Callbacks {
  explicit Callbacks(ompt_function_lookup_t lookup) : find(lookup) {}

  ompt_function_lookup_t find;
#define FERRY_CALLBACK(name)      \
  ompt_callback_##name##_t name = \
      reinterpret_cast<ompt_callback_##name##_t>(find("ompt_callback_" #name))
  FERRY_CALLBACK(device_initialize);
  FERRY_CALLBACK(device_finalize);
  FERRY_CALLBACK(device_load);
  FERRY_CALLBACK(device_unload);
  FERRY_CALLBACK(target);
  FERRY_CALLBACK(target_emi);
  FERRY_CALLBACK(target_data_op);
  FERRY_CALLBACK(target_data_op_emi);
  FERRY_CALLBACK(target_submit);
  FERRY_CALLBACK(target_submit_emi);
#undef FERRY_CALLBACK

  bool any() const {
    return device_initialize || device_finalize || device_load || device_unload || target ||
           target_emi || target_data_op || target_data_op_emi || target_submit || target_submit_emi;
  }
};

// Tools write through the pointers to these, and expect what they wrote in the trace records.
struct Region {
  uint64_t directive;
  ompt_data_t* task_data;
  ompt_data_t own_task_data;  // on a thread that libomp does not know
  ompt_data_t target_task_data;
  ompt_data_t target_data;
  ompt_id_t operation;
};

constinit thread_local Region region{};

void openRegion(const Directive& directive) {
  region = {.directive = directive.id, .target_data = {.value = directive.id}};
}

// What a trace record says of the operation that it is about.
struct Ids {
  ompt_id_t target;
  ompt_id_t operation;
};

struct DataOperation {
  ompt_target_data_op_t type;
  const void* source;
  int source_device;
  void* destination;
  int destination_device;
  size_t bytes;
};

ompt_target_t kindOf(const Directive& directive) {
  constexpr int kToNowait = ompt_target_nowait - ompt_target;
  int kind = directive.kind == DirectiveKind::Target      ? ompt_target
             : directive.kind == DirectiveKind::EnterData ? ompt_target_enter_data
             : directive.kind == DirectiveKind::ExitData  ? ompt_target_exit_data
                                                          : ompt_target_update;
  return static_cast<ompt_target_t>(kind + (directive.nowait ? kToNowait : 0));
}

class Ompt : public events::Listener {
 public:
  Ompt(const Callbacks& tool, const RuntimeQueries& runtime) : tool_(tool), runtime_(runtime) {}

  // libomp calls this before it finalises the tool, which may be before Ferry stops its devices.
  void finalize() {
    for (int device = 0; device < runtime_.deviceCount(); device++) deviceStopped(device);
    finalized_ = true;
  }

 private:
  struct DeviceState {
    DeviceState(int device, int processors) : trace(device, processors) {}
    DeviceTrace trace;
    std::atomic<bool> running = false;
    std::set<uint64_t> modules;  // the runtime loads and unloads one at a time
  };

  bool wantsSteps(int device) override {
    DeviceState* state = stateOf(device);
    return !finalized_ && !(state && state->trace.started());
  }

  void deviceStarted(int device, const hal::DeviceInfo& info) override {
    if (finalized_) return;
    DeviceState* state = nullptr;
    {
      std::scoped_lock lock(mutex_);
      state = &devices_.try_emplace(device, device, info.compute_units).first->second;
    }
    state->running = true;
    if (tool_.device_initialize)
      tool_.device_initialize(device, info.name.c_str(), &state->trace, DeviceTrace::lookup,
                              nullptr);
  }

  void deviceStopped(int device) override {
    DeviceState* state = stateOf(device);
    if (!state || !state->running.exchange(false)) return;
    state->trace.stop();
    for (uint64_t module : std::exchange(state->modules, {}))
      if (tool_.device_unload) tool_.device_unload(device, module);
    if (tool_.device_finalize) tool_.device_finalize(device);
  }

  void imageLoaded(int device, const abi::Image& image, hal::Module& /*module*/) override {
    if (finalized_) return;
    stateOf(device)->modules.insert(moduleId(image));
    if (!tool_.device_load) return;
    const abi::Payload* cubin = image.payload(abi::PayloadKind::Cubin);
    std::string_view bytes = (cubin ? *cubin : image.payloads.front()).bytes;
    auto* no_address = reinterpret_cast<void*>(~uintptr_t{0});
    tool_.device_load(device, nullptr, -1, no_address, bytes.size(),
                      const_cast<char*>(bytes.data()), no_address, moduleId(image));
  }

  void imageUnloaded(int device, const abi::Image& image) override {
    if (finalized_ || stateOf(device)->modules.erase(moduleId(image)) == 0) return;
    if (tool_.device_unload) tool_.device_unload(device, moduleId(image));
  }

  void directiveBegins(const Directive& directive) override {
    if (finalized_) return;
    openRegion(directive);
    region.task_data = task_data_();
    if (!region.task_data) region.task_data = &region.own_task_data;
    target(directive, ompt_scope_begin);
  }

  void directiveDone(const Directive& directive) override {
    target(directive, ompt_scope_end);
    region.directive = 0;
  }

  void allocated(const Directive& directive, const events::Allocation& allocation) override {
    instantOperation(directive, {ompt_target_data_alloc, allocation.host, runtime_.deviceCount(),
                                 allocation.device, directive.device, allocation.bytes});
  }

  void freed(const Directive& directive, const events::Allocation& allocation) override {
    instantOperation(directive, {ompt_target_data_delete, allocation.device, directive.device,
                                 nullptr, -1, allocation.bytes});
  }

  void copyBegins(const Directive& directive, const events::Copy& copy) override {
    if (finalized_) return;
    beginOperation(directive, operationOf(directive, copy));
    if (!directive.stepwise)
      setAside(copy.id, endOperation(directive, operationOf(directive, copy)));
  }

  void copyDone(const Directive& directive, const events::Copy& copy) override {
    if (finalized_) return;
    DataOperation operation = operationOf(directive, copy);
    traceOperation(directive, operation,
                   directive.stepwise ? endOperation(directive, operation) : takeBack(copy.id),
                   copy.time);
  }

  void launchBegins(const Directive& directive, const events::Launch& launch) override {
    if (finalized_) return;
    region.operation = ++operations_;
    if (tool_.target_submit_emi)
      tool_.target_submit_emi(ompt_scope_begin, &region.target_data, &region.operation,
                              launch.request.teams);
    else if (tool_.target_submit)
      tool_.target_submit(directive.id, region.operation, launch.request.teams);
    if (!directive.stepwise) setAside(launch.id, endSubmit(launch));
  }

  void launchDone(const Directive& directive, const events::Launch& launch) override {
    if (finalized_) return;
    Ids ids = directive.stepwise ? endSubmit(launch) : takeBack(launch.id);
    trace(directive, {.type = ompt_callback_target_submit,
                      .time = launch.time.start,
                      .target_id = ids.target,
                      .record = {.target_kernel = {ids.operation, launch.request.teams,
                                                   launch.shape.teams, launch.time.end}}});
  }

  Ids endSubmit(const events::Launch& launch) const {
    if (tool_.target_submit_emi)
      tool_.target_submit_emi(ompt_scope_end, &region.target_data, &region.operation,
                              launch.request.teams);
    return {region.target_data.value, region.operation};
  }

  void setAside(uint64_t operation, Ids ids) {
    std::scoped_lock lock(mutex_);
    under_way_.emplace(operation, ids);
  }

  Ids takeBack(uint64_t operation) {
    std::scoped_lock lock(mutex_);
    auto found = under_way_.extract(operation);
    return found ? found.mapped() : Ids{};
  }

  void target(const Directive& directive, ompt_scope_endpoint_t endpoint) {
    if (finalized_ || directive.kind == DirectiveKind::Routine) return;
    ompt_target_t kind = kindOf(directive);
    if (tool_.target_emi)
      tool_.target_emi(kind, endpoint, directive.device, region.task_data, &region.target_task_data,
                       &region.target_data, directive.return_address);
    else if (tool_.target)
      tool_.target(kind, endpoint, directive.device, region.task_data, directive.id,
                   directive.return_address);
    trace(directive,
          {.type = ompt_callback_target,
           .time = monotonicNanoseconds(),
           .target_id = region.target_data.value,
           .record = {.target = {kind, endpoint, directive.device, region.task_data->value,
                                 region.target_data.value, directive.return_address}}});
  }

  DataOperation operationOf(const Directive& directive, const events::Copy& copy) const {
    int host = runtime_.deviceCount();
    if (copy.direction == hal::Direction::HostToDevice)
      return {ompt_target_data_transfer_to_device,
              copy.from,
              host,
              copy.to,
              directive.device,
              copy.bytes};
    bool to_host = copy.direction == hal::Direction::DeviceToHost;
    return {ompt_target_data_transfer_from_device,
            copy.from,
            to_host ? directive.device : copy.source_device,
            copy.to,
            to_host ? host : directive.device,
            copy.bytes};
  }

  void instantOperation(const Directive& directive, const DataOperation& operation) {
    if (finalized_) return;
    beginOperation(directive, operation);
    uint64_t now = monotonicNanoseconds();
    traceOperation(directive, operation, endOperation(directive, operation), {now, now});
  }

  void beginOperation(const Directive& directive, const DataOperation& operation) {
    // A `nowait` region may free its memory after the callback that ended it.
    if (region.directive != directive.id) openRegion(directive);
    region.operation = ++operations_;
    if (tool_.target_data_op_emi)
      emiOperation(directive, operation, ompt_scope_begin);
    else if (tool_.target_data_op)
      tool_.target_data_op(directive.id, region.operation, operation.type,
                           const_cast<void*>(operation.source), operation.source_device,
                           operation.destination, operation.destination_device, operation.bytes,
                           directive.return_address);
  }

  Ids endOperation(const Directive& directive, const DataOperation& operation) const {
    if (tool_.target_data_op_emi) emiOperation(directive, operation, ompt_scope_end);
    return {region.target_data.value, region.operation};
  }

  void traceOperation(const Directive& directive, const DataOperation& operation, Ids ids,
                      hal::Interval time) {
    trace(directive, {.type = ompt_callback_target_data_op,
                      .time = time.start,
                      .target_id = ids.target,
                      .record = {.target_data_op = {ids.operation, operation.type,
                                                    const_cast<void*>(operation.source),
                                                    operation.source_device, operation.destination,
                                                    operation.destination_device, operation.bytes,
                                                    time.end, directive.return_address}}});
  }

  void emiOperation(const Directive& directive, const DataOperation& operation,
                    ompt_scope_endpoint_t endpoint) const {
    tool_.target_data_op_emi(
        endpoint, &region.target_task_data, &region.target_data, &region.operation, operation.type,
        const_cast<void*>(operation.source), operation.source_device, operation.destination,
        operation.destination_device, operation.bytes, directive.return_address);
  }

  void trace(const Directive& directive, ompt_record_ompt_t record) {
    record.thread_id = threadNumber() + 1;
    if (DeviceState* state = stateOf(directive.device)) state->trace.add(record);
  }

  DeviceState* stateOf(int device) {
    std::scoped_lock lock(mutex_);
    auto found = devices_.find(device);
    return found == devices_.end() ? nullptr : &found->second;
  }

  static uint64_t moduleId(const abi::Image& image) {
    return reinterpret_cast<uintptr_t>(image.payloads.front().bytes.data());
  }

  const Callbacks tool_;
  ompt_data_t* (*const task_data_)() =
      reinterpret_cast<ompt_data_t* (*)()>(tool_.find("ompt_get_task_data"));
  const RuntimeQueries runtime_;
  std::atomic<bool> finalized_ = false;
  std::atomic<ompt_id_t> operations_ = 0;
  std::mutex mutex_;
  std::map<int, DeviceState> devices_;
  std::unordered_map<uint64_t, Ids> under_way_;  // by the event's id
};

}  // namespace

void installOmpt(const RuntimeQueries& runtime) {
  static constinit RuntimeQueries queries{};
  static constinit Ompt* listener = nullptr;
  static constinit ompt_start_tool_result_t connection = {
      .initialize =
          [](ompt_function_lookup_t lookup, int /*initial_device*/, ompt_data_t* /*tool_data*/) {
            if (Callbacks tool(lookup); tool.any())
              events::subscribe(*(listener = new Ompt(tool, queries)));
            return 1;
          },
      .finalize =
          [](ompt_data_t* /*tool_data*/) {
            if (listener) listener->finalize();
          }};
  queries = runtime;
  ompt_libomp_connect(&connection);
}

}  // namespace ferry::listeners
