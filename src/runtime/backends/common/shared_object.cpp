#include "runtime/backends/common/shared_object.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include <algorithm>
#include <utility>
#include <vector>
#include "support/error.h"
#include "support/fork_gate.h"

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

struct ImageFile {
  int descriptor;
  std::string path;
};

bool closeIfUnloaded(const ImageFile& file) {
  void* kept = dlopen(file.path.c_str(), RTLD_NOW | RTLD_NOLOAD);
  if (kept)
    dlclose(kept);
  else
    close(file.descriptor);
  return !kept;
}

// An image that the loader keeps must keep its path too, or the next one would be taken for it.
// One that is closed inside another dlclose is kept until that ends, so each is tried again later.
void retire(const ImageFile& file) {
  static constinit ForkSafe<> mutex;
  static auto& retired = *new std::vector<ImageFile>;
  std::unique_lock lock(mutex);
  std::vector<ImageFile> files = std::exchange(retired, {});
  lock.unlock();  // the loader has a lock too, which a library's destructor holds
  files.push_back(file);
  std::erase_if(files, closeIfUnloaded);
  lock.lock();
  std::ranges::move(files, std::back_inserter(retired));
}

}  // namespace

// The descriptor stays open: the loader tells images apart by path, and a debugger reads the
// symbols through it, which is also why the path names the process rather than "self". Once the
// main thread has ended, only another thread's folder lists the descriptors.
SharedObject::SharedObject(std::string_view bytes)
    : descriptor_(memfd_create("ferry-image", MFD_CLOEXEC)) {
  bool written = descriptor_ >= 0 && writeAll(descriptor_, bytes);
  for (pid_t thread : {getpid(), gettid()}) {
    if (!written) break;
    path_ = fmt::format("/proc/{}/fd/{}", thread, descriptor_);
    handle_ = dlopen(path_.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle_) return;
  }
  std::string reason = written ? dlerror() : std::strerror(errno);
  close(descriptor_);
  fail("cannot load a device image: {}", reason);
}

SharedObject::~SharedObject() {
  dlclose(handle_);
  retire({descriptor_, path_});
}

void* SharedObject::function(const std::string& name) const { return dlsym(handle_, name.c_str()); }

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
