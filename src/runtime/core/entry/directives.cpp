// The entry points that Clang and Flang call for directives.
#include "runtime/core/controls.h"
#include "runtime/core/directives/clauses.h"
#include "runtime/core/directives/data.h"
#include "runtime/core/directives/region.h"
#include "runtime/core/export.h"
#include "runtime/core/fatal.h"
#include "runtime/core/runtime.h"
#include "runtime/core/tasks/runner.h"

namespace ferry::runtime {

using events::DirectiveKind;

namespace {

constexpr int kOffloaded = 0;
constexpr int kRunOnHost = -1;
constexpr int32_t kNoTeamsConstruct = -1;

// A target task may run on any thread, so it brings its creator's default device.
Device* deviceFor(int64_t argument, TaskRunner* runner) {
  if (!runner) return deviceForDirective(argument);
  int default_device = runner->enterDirective();
  return Runtime::get().device(argument == abi::kDefaultDevice ? default_device : argument);
}

void dataDirective(DirectiveKind kind, const CallSite& site, int64_t device_number,
                   const abi::Items& items) {
  try {
    TaskRunner* runner = TaskRunner::current();
    if (runner) runner->backlog().settle();
    if (Device* device = deviceFor(device_number, runner))
      runDataDirective(kind, *device, site, items);
  } catch (const std::exception& error) {
    fatal(error, site.location());
  }
}

// A clause that is not there may arrive as 0 or as -1.
uint32_t clauseValue(uint32_t value) { return static_cast<int32_t>(value) > 0 ? value : 0; }

}  // namespace

FERRY_EXPORT void __tgt_register_lib(const abi::BinaryDescriptor* descriptor) {
  guarded([&] { Runtime::get().registerLibrary(*descriptor); });
}

FERRY_EXPORT void __ferry_register_sharing_1(const abi::BinaryDescriptor* descriptor,
                                             const abi::Sharing* sharing) {
  guarded([&] { Runtime::get().registerLibrary(*descriptor, *sharing); });
}

FERRY_EXPORT void __tgt_unregister_lib(const abi::BinaryDescriptor* descriptor) {
  guarded([&] { Runtime::get().unregisterLibrary(*descriptor); });
}

FERRY_EXPORT int __tgt_target_kernel(const abi::Ident* ident, int64_t device_number, int32_t teams,
                                     int32_t /*threads*/, const void* region,
                                     const abi::KernelArguments* arguments) {
  CallSite site{ident, __builtin_return_address(0),
                (arguments->flags & abi::KernelArguments::kNowait) != 0};
  try {
    TaskRunner* runner = TaskRunner::current();
    Backlog* backlog = runner ? &runner->backlog() : nullptr;
    Device* device = deviceFor(device_number, runner);
    if (backlog && !(device && backlog->isOn(*device))) backlog->settle();
    if (!device) return kRunOnHost;
    if (arguments->version != abi::KernelArguments::kVersion) [[unlikely]]
      fail(
          "this region was compiled for version {} of the launch interface, and Ferry has "
          "version {}; rebuild it with Ferry's compilers",
          arguments->version, abi::KernelArguments::kVersion);
    hal::LaunchRequest request{.teams = teams == kNoTeamsConstruct ? 1 : clauseValue(teams),
                               .threads = clauseValue(arguments->threads[0]),
                               .trip_count = arguments->trip_count,
                               .dynamic_shared_bytes = arguments->dynamic_shared_bytes};
    applyTeamDefaults(*device, request);
    runRegion(*device, site, region, arguments->items(), request, backlog);
    return kOffloaded;
  } catch (const std::exception& error) {
    fatal(error, site.location());
  }
}

// The `nowait` forms take four more arguments, for dependences, which are always empty: the front
// ends give those to the task that makes the call.
#define FERRY_DATA_ENTRY(name, kind, nowait)                                                    \
  FERRY_EXPORT void name(const abi::Ident* ident, int64_t device, uint32_t count, void** bases, \
                         void** begins, const int64_t* sizes, const uint64_t* types,            \
                         const char* const* names, const abi::Mapper* mappers) {                \
    dataDirective(kind, {ident, __builtin_return_address(0), nowait}, device,                   \
                  {count, bases, begins, sizes, types, names, mappers});                        \
  }

FERRY_DATA_ENTRY(__tgt_target_data_begin_mapper, DirectiveKind::EnterData, false)
FERRY_DATA_ENTRY(__tgt_target_data_end_mapper, DirectiveKind::ExitData, false)
FERRY_DATA_ENTRY(__tgt_target_data_update_mapper, DirectiveKind::Update, false)
FERRY_DATA_ENTRY(__tgt_target_data_begin_nowait_mapper, DirectiveKind::EnterData, true)
FERRY_DATA_ENTRY(__tgt_target_data_end_nowait_mapper, DirectiveKind::ExitData, true)
FERRY_DATA_ENTRY(__tgt_target_data_update_nowait_mapper, DirectiveKind::Update, true)

FERRY_EXPORT void __tgt_push_mapper_component(void* handle, void* base, void* begin, int64_t bytes,
                                              uint64_t type, const char* name) {
  guarded([&] {
    addMapperComponent(handle,
                       {reinterpret_cast<uintptr_t>(base), reinterpret_cast<uintptr_t>(begin),
                        static_cast<size_t>(bytes), type, name});
  });
}

// A mapper adds this to each component's member-of field, whose 16 bits a large array would
// overflow. The planner asks only whether the field is set, so zero serves.
FERRY_EXPORT int64_t __tgt_mapper_num_components(void* /*handle*/) { return 0; }

}  // namespace ferry::runtime
