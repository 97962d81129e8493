#include "runtime/core/runtime.h"

#include <sys/auxv.h>

#include <algorithm>
#include <cstdlib>

#include "runtime/core/devices/selection.h"
#include "runtime/core/fatal.h"
#include "runtime/core/listeners.h"
#include "runtime/core/tasks/target_tasks.h"
#include "runtime/events/stream.h"
#include "support/error.h"

namespace ferry::runtime {
namespace {

std::string_view describeRequirements(uint32_t requirements) {
  if (requirements & abi::kRequiresSelfMaps) return "requires self_maps";
  return requirements != 0 ? "requires unified_shared_memory" : "requires no memory mode";
}

bool isMainProgram(const Library& library) {
  return library.contains(reinterpret_cast<const void*>(getauxval(AT_ENTRY)));
}

// After the exit handlers of the program and of every library that uses this one.
[[gnu::destructor]] void atLibraryEnd() { Runtime::get().announceEnd(); }

}  // namespace

void Runtime::registerLibrary(const abi::BinaryDescriptor& descriptor,
                              const abi::Sharing& sharing) {
  auto library = std::make_shared<Library>(descriptor, sharing);
  if (!selected_) preloadBackends(*library);
  std::scoped_lock lock(mutex_);
  checkRequirements(*library);
  libraries_.push_back(library);
  generation_++;
  // A program that cannot have the memory it requires is refused before it does any work.
  if (library->requirements() != 0 && isMainProgram(*library)) selectDevices();
}

void Runtime::unregisterLibrary(const abi::BinaryDescriptor& descriptor) {
  if (programFailed()) return;
  tasks::finishAll();
  std::scoped_lock lock(mutex_);
  auto found = std::ranges::find(libraries_, &descriptor,
                                 [](const auto& library) { return &library->descriptor(); });
  if (found == libraries_.end()) return;
  // At exit other threads may still be in kernels, and the binary stays where it is anyway.
  if (exiting_ || isMainProgram(**found)) {
    exiting_ = true;
    for (const auto& device : devices_) device->images().finalize(**found);
    return;
  }
  for (const auto& device : devices_) device->images().unload(**found);
  libraries_.erase(found);
  generation_++;
}

void Runtime::checkRequirements(const Library& added) const {
  if (!added.hasKernels()) return;
  for (const auto& library : libraries_)
    if (library->hasKernels() && library->requirements() != added.requirements())
      fail(
          "{} {}, but {} {}; all code with target regions must agree, so give both the same "
          "`requires` directive or build both with -fopenmp-force-usm",
          added.path(), describeRequirements(added.requirements()), library->path(),
          describeRequirements(library->requirements()));
  if (selected_ && (added.requirements() & ~requirements_) != 0)
    fail(
        "{} {}, but the devices were started without that before it was loaded; load it before "
        "the first target directive",
        added.path(), describeRequirements(added.requirements()));
}

void Runtime::selectDevices() {
  std::scoped_lock lock(mutex_);
  if (selected_) return;
  settings_ = readSettings();
  for (const auto& library : libraries_) requirements_ |= library->requirements();
  std::vector<SelectedDevice> selected = chooseDevices(libraries_, requirements_, settings_);
  for (SelectedDevice& choice : selected) {
    DeviceSetup setup{.number = static_cast<int>(devices_.size()),
                      .device_count = static_cast<int>(selected.size()),
                      .requirements = requirements_,
                      .mode = choice.mode,
                      .prefault = settings_.eager_zero_copy};
    has_queued_device_ |= !choice.device->info().synchronous;
    devices_.push_back(std::make_unique<Device>(std::move(choice.device), setup));
  }
  // Registered after the vendors' libraries have registered theirs, so that it runs before them.
  std::atexit([] { get().prepareForExit(); });
  selected_.store(true, std::memory_order_release);
  installListeners();
}

void Runtime::loadImages(Device& device) {
  std::scoped_lock lock(mutex_);
  connectOmptTool();
  device.images().load(libraries_, generation_);
}

Device* Runtime::host(int64_t number) {
  if (namesDevice(number)) return nullptr;
  if (settings_.offload == OffloadPolicy::Disabled && number >= 0) return nullptr;
  int count = deviceCount();
  fail(
      "there is no device {}: the program has {} device{}, and the host is number {}; choose "
      "another, or ask for more with FERRY_DEVICES",
      number, count, count == 1 ? "" : "s", count);
}

// Target tasks that nothing waited for, and the destructors of variables on a GPU, run while the
// vendors' libraries are still there.
void Runtime::prepareForExit() {
  exiting_ = true;
  if (programFailed()) return;
  tasks::finishAll();
  // NVIDIA's driver is gone by the time that libraries unregister, too late to run destructors.
  std::scoped_lock lock(mutex_);
  for (const auto& device : devices_)
    if (device->info().arch.isa == abi::Isa::Nvptx && !device->info().arch.simulated)
      for (const auto& library : libraries_) device->images().finalize(*library);
}

void Runtime::announceEnd() {
  if (!events::listening()) return;
  if (selected_)
    for (const auto& device : devices_)
      if (device->images().started())
        events::emit(&events::Listener::deviceStopped, device->number());
  announceProgramEnd();
}

bool Runtime::othersAreInDirectives() {
  return selected_ && std::ranges::any_of(devices_, [](const auto& device) {
           return device->info().synchronous && device->othersAreInDirectives();
         });
}

void Runtime::lockForFork() {
  mutex_.lock();
  for (const auto& device : devices_) device->lockForFork();
}

void Runtime::unlockAfterFork(bool in_child) {
  for (const auto& device : devices_) {
    device->unlockAfterFork(in_child);
    if (in_child && !device->info().synchronous) device->images().leaveToParent();
  }
  // The child's thread is not the one that locked, as a recursive mutex sees it.
  if (in_child)
    std::construct_at(&mutex_);
  else
    mutex_.unlock();
}

}  // namespace ferry::runtime
