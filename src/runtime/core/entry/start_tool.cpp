// libomp's ompt_get_num_devices always says 1, and tools size their tables by it. So where libomp
// would come to Ferry first in its search for a tool, Ferry does that search, and hands the tool a
// lookup function that has the true count.
#include <dlfcn.h>
#include <omp-tools.h>

#include <cstdlib>
#include <string_view>
#include <utility>

#include "runtime/core/export.h"
#include "support/text.h"

namespace ferry::runtime {
namespace {

constinit ompt_initialize_t tools_initialize = nullptr;
constinit ompt_function_lookup_t libomps_lookup = nullptr;
constinit int device_count = 0;

ompt_interface_fn_t lookup(const char* name) {
  if (std::string_view(name) != "ompt_get_num_devices") return libomps_lookup(name);
  return reinterpret_cast<ompt_interface_fn_t>(+[] { return device_count; });
}

// The host is numbered after the devices.
int initialize(ompt_function_lookup_t original, int host, ompt_data_t* tool_data) {
  libomps_lookup = original;
  device_count = host;
  return tools_initialize(lookup, host, tool_data);
}

ompt_start_tool_result_t* startIn(void* library, unsigned version, const char* runtime) {
  using Start = ompt_start_tool_result_t* (*)(unsigned, const char*);
  auto start = library ? reinterpret_cast<Start>(dlsym(library, "ompt_start_tool")) : nullptr;
  return start ? start(version, runtime) : nullptr;
}

}  // namespace

FERRY_EXPORT ompt_start_tool_result_t* ompt_start_tool(unsigned version, const char* runtime) {
  ompt_start_tool_result_t* tool = startIn(RTLD_NEXT, version, runtime);
  const char* libraries = std::getenv("OMP_TOOL_LIBRARIES");
  for (const std::string& library : split(libraries ? libraries : "", ':'))
    if (!tool) tool = startIn(dlopen(library.c_str(), RTLD_LAZY), version, runtime);
  if (tool) tools_initialize = std::exchange(tool->initialize, initialize);
  return tool;
}

}  // namespace ferry::runtime
