#include "runtime/backends/common/vendor_library.h"

#include <dlfcn.h>

#include "support/error.h"

namespace ferry::backends {

VendorLibrary::VendorLibrary(std::initializer_list<std::string> names) {
  for (const std::string& name : names) {
    handle_ = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (handle_) {
      name_ = name;
      return;
    }
    // The loader's message starts with the file that it missed, which may be a dependency.
    std::string reason = dlerror();
    if (!reason.starts_with(name + ": cannot open"))
      fail("{} is installed but cannot be loaded: {}; reinstall the GPU driver", name, reason);
  }
}

void* VendorLibrary::address(const char* symbol) const {
  if (void* address = dlsym(handle_, symbol)) return address;
  fail("{} has no function {}; install a newer GPU driver", name_, symbol);
}

}  // namespace ferry::backends
