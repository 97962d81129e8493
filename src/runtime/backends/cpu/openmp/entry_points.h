// The OpenMP runtime of cpu images. Each file of this folder lists its own entry points.
//
// The front ends pass most of them a source location and a thread number first. They appear here
// as Place and Unused: the calling thread is known from currentThread().
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "abi/offload.h"

namespace ferry::backends::cpu {

using Place = const abi::Ident*;
using Unused = int32_t;

struct EntryPoint {
  template <typename Result, typename... Parameters>
  EntryPoint(std::string_view name, Result (*function)(Parameters...))
      : name(name), address(reinterpret_cast<void*>(function)) {}

  std::string_view name;
  void* address;
};

using EntryPoints = std::vector<EntryPoint>;

EntryPoints regionEntryPoints();
EntryPoints spreadEntryPoints();
EntryPoints loopEntryPoints();
EntryPoints doacrossEntryPoints();
EntryPoints synchronizationEntryPoints();
EntryPoints lockEntryPoints();
EntryPoints taskEntryPoints();
EntryPoints taskReductionEntryPoints();
EntryPoints allocatorEntryPoints();
EntryPoints queryEntryPoints();
EntryPoints affinityEntryPoints();
EntryPoints fortranEntryPoints();
EntryPoints kernelLanguageEntryPoints();

// Null for a name that this runtime lacks.
void* findEntryPoint(std::string_view name);

}  // namespace ferry::backends::cpu
