#include "runtime/listeners/ranges.h"

#include <dlfcn.h>

#include <array>
#include <cstdlib>

#include "runtime/events/stream.h"
#include "runtime/listeners/trace/wording.h"

namespace ferry::listeners {
namespace {

struct Vendor {
  const char* push;
  const char* pop;
  const char* profiler_variable;  // set in the processes that the vendor's profiler starts
  std::array<const char*, 2> libraries;
};

constexpr std::array<Vendor, 2> kVendors = {{
    {"nvtxRangePushA",
     "nvtxRangePop",
     "NVTX_INJECTION64_PATH",
     {"libnvToolsExt.so.1", "libnvtx3interop.so.1"}},
    {"roctxRangePushA",
     "roctxRangePop",
     "ROCP_TOOL_LIBRARIES",
     {"librocprofiler-sdk-roctx.so.1", "libroctx64.so.4"}},
}};

class Ranges : public events::Listener {
 public:
  Ranges(void* push, void* pop)
      : push_(reinterpret_cast<int (*)(const char*)>(push)),
        pop_(reinterpret_cast<int (*)()>(pop)) {}

 private:
  void directiveBegins(const events::Directive& directive) override {
    push_(fmt::format("OpenMP {} at {}", directiveText(directive.kind), placeText(directive.place))
              .c_str());
  }

  void directiveDone(const events::Directive& /*directive*/) override { pop_(); }

  int (*push_)(const char*);
  int (*pop_)();
};

// Listening has a cost, so a library that is merely installed is not loaded.
void* libraryOf(const Vendor& vendor) {
  if (!std::getenv(vendor.profiler_variable)) return RTLD_DEFAULT;
  for (const char* name : vendor.libraries)
    if (void* library = dlopen(name, RTLD_NOW)) return library;
  return RTLD_DEFAULT;
}

}  // namespace

void installRanges() {
  for (const Vendor& vendor : kVendors) {
    void* library = libraryOf(vendor);
    void *push = dlsym(library, vendor.push), *pop = dlsym(library, vendor.pop);
    if (push && pop) events::subscribe(*new Ranges(push, pop));
  }
}

}  // namespace ferry::listeners
