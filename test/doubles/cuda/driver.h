// A stand-in for libcuda.so.1 that holds its caller to what NVIDIA documents.
//
//   DOUBLE_MODEL      h100 (default), a100, or gh200, which reaches pageable memory
//   DOUBLE_DRIVER     old: refuses cubins; ancient: PTX too; broken: cuInit fails
//   DOUBLE_REGISTERS  what compiling PTX gives each kernel
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include <unistd.h>
#include "doubles/common/machine.h"
#include "doubles/common/referee.h"
#include "doubles/common/timeline.h"
#include "runtime/backends/cuda/api.h"

namespace ferry::backends::cuda {

#define FERRY_EXPORT(member, symbol, ...) \
  extern "C" [[gnu::visibility("default")]] Result symbol(__VA_ARGS__);
FERRY_CUDA_FUNCTIONS(FERRY_EXPORT)
#undef FERRY_EXPORT

struct OpaqueContext {
  int gpu = 0;
  int retained = 0;
  size_t stack_bytes = 1024;
  Result fault = Result::Success;  // once set, every call returns it
  std::set<ContextHandle> peers;
  std::set<const void*> objects;  // its live streams, events and modules
  std::vector<std::shared_ptr<doubles::Lane>> lanes;

  void finishAll() const;
};

struct Driver {
  std::string model;
  std::string age;
  int capability = 90;
  std::unique_ptr<doubles::Machine> machine;
  std::vector<std::unique_ptr<OpaqueContext>> contexts;
  pid_t process = getpid();
  bool exited = false;
};

Driver& driver();
ContextHandle& currentContext();

// The frame of a function that needs only cuInit.
template <typename Body>
Result inDriver(const char* function, Body body) {
  doubles::Call call(function);
  doubles::require(driver().machine != nullptr, "{} before cuInit", function);
  if (driver().exited) return Result::Deinitialized;
  if (!call.fails()) return body();
  // A wait that fails leaves no work running, so its caller may free what that work used.
  if (std::string_view(function).ends_with("Synchronize")) body();
  return Result::Unknown;
}

// The frame of a function that works in the current context, which must own `object`.
template <typename Body>
Result inContext(const char* function, const void* object, Body body) {
  return inDriver(function, [&] {
    ContextHandle context = currentContext();
    doubles::require(context && context->retained > 0, "{} with no current context", function);
    doubles::require(!object || context->objects.contains(object),
                     "{} of an object that is gone or is another context's", function);
    return context->fault != Result::Success ? context->fault : body(*context);
  });
}

// The frame of a function that gives something back, in which no failure is injected.
template <typename Body>
Result givingBack(const char* function, Body body) {
  doubles::Call call(function);
  if (driver().exited) return Result::Deinitialized;
  doubles::require(currentContext() != nullptr, "{} with no current context", function);
  body(*currentContext());
  return Result::Success;
}

struct OpaqueStream {
  std::shared_ptr<doubles::Lane> lane = std::make_shared<doubles::Lane>();
};

// The work is dropped if the context faults first.
void enqueue(OpaqueContext& context, StreamHandle stream, std::function<void()> work);

}  // namespace ferry::backends::cuda
