// The images on one device: loading them, their variables, and finding their kernels.
#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "runtime/core/devices/linked_image.h"
#include "runtime/core/services/image_services.h"
#include "runtime/hal/hal.h"

namespace ferry::runtime {

class Device;

// Valid until its library is closed.
struct KernelHandle {
  hal::Kernel* kernel = nullptr;
  const abi::KernelInfo* info = nullptr;
  services::ImageServices* services = nullptr;
  hal::Kernel* strided_variant = nullptr;
  hal::Kernel* wide_variant = nullptr;
};

// The runtime's lock is held around load, finalize and unload.
class Images {
 public:
  explicit Images(Device& device) : device_(device) {}

  bool current(uint64_t generation) const { return this->generation() == generation; }
  uint64_t generation() const { return generation_.load(std::memory_order_acquire); }
  bool started() const { return generation() != 0; }

  // Loads those of the libraries that are new.
  void load(const Libraries& libraries, uint64_t generation);
  // Lets the image's code finish, and leaves it loaded.
  void finalize(const Library& library);
  void unload(const Library& library);

  // By the host address that names the region.
  KernelHandle kernel(const void* region);

  // In a forked child, which must not run the destructors of its parent's variables on a GPU.
  void leaveToParent();
  void lockForFork() { regions_mutex_.lock(); }
  void unlockAfterFork() { regions_mutex_.unlock(); }

 private:
  struct Loaded : LinkedImage {
    std::unique_ptr<services::ImageServices> services;
    std::deque<std::string> variable_names;
    std::vector<uintptr_t> variables;  // the table's entries that it made
    bool finalized = false;
  };
  struct Region {
    Loaded* loaded = nullptr;
    const char* name = nullptr;
    KernelHandle handle;  // filled in at the first launch
  };

  std::unique_ptr<Loaded> loadImage(const std::shared_ptr<Library>& library);
  void start(Loaded& loaded, hal::Queue& queue);
  void declareVariables(Loaded& loaded, hal::Queue& queue);
  void declareVariable(Loaded& loaded, const abi::OffloadEntry& variable, hal::Queue& queue);
  void indexRegions(Loaded& loaded);
  Loaded* find(const Library& library);

  Device& device_;
  std::atomic<uint64_t> generation_{0};
  std::vector<std::unique_ptr<Loaded>> loaded_;
  std::mutex regions_mutex_;
  std::unordered_map<const void*, Region> regions_;
};

}  // namespace ferry::runtime
