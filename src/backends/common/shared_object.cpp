#include "backends/common/shared_object.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "support/error.h"

namespace ferry::backends {
namespace {

bool writeAll(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(written);
  }
  return true;
}

}  // namespace

// The descriptor stays open: the loader tells images apart by path, and a debugger reads the
// symbols through it, which is also why the path names the process rather than "self".
SharedObject::SharedObject(std::string_view bytes)
    : descriptor_(memfd_create("ferry-image", MFD_CLOEXEC)) {
  bool written = descriptor_ >= 0 && writeAll(descriptor_, bytes);
  if (written) {
    std::string path = fmt::format("/proc/{}/fd/{}", getpid(), descriptor_);
    handle_ = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  }
  if (handle_) return;
  std::string reason = written ? dlerror() : std::strerror(errno);
  close(descriptor_);
  fail("cannot load a device image: {}", reason);
}

SharedObject::~SharedObject() {
  dlclose(handle_);
  // An image that the loader keeps must keep its path too, or the next one would be taken for it.
  std::string path = fmt::format("/proc/{}/fd/{}", getpid(), descriptor_);
  if (void* kept = dlopen(path.c_str(), RTLD_NOW | RTLD_NOLOAD))
    dlclose(kept);
  else
    close(descriptor_);
}

std::optional<hal::Symbol> SharedObject::symbol(const std::string& name) const {
  void* address = dlsym(handle_, name.c_str());
  Dl_info info;
  void *entry = nullptr, *owner = nullptr, *self = nullptr;
  if (!address || !dladdr1(address, &info, &owner, RTLD_DL_LINKMAP)) return std::nullopt;
  if (dlinfo(handle_, RTLD_DI_LINKMAP, &self) != 0 || owner != self) return std::nullopt;
  dladdr1(address, &info, &entry, RTLD_DL_SYMENT);
  return hal::Symbol{address, entry ? static_cast<ElfW(Sym)*>(entry)->st_size : 0};
}

}  // namespace ferry::backends
