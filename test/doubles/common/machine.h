// The GPUs behind a double: simulated devices, and a record of all memory that they know.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "runtime/hal/hal.h"

namespace ferry::doubles {

struct Block {
  enum class Origin { Allocated, Registered, Variable };

  char* begin = nullptr;
  size_t bytes = 0;
  int gpu = 0;  // through which it was made
  hal::MemoryKind kind = hal::MemoryKind::Device;
  Origin origin = Origin::Allocated;
  uint64_t pool = 0;      // HSA only
  std::set<int> granted;  // HSA only: the other GPUs that may touch it

  bool onDevice() const { return kind == hal::MemoryKind::Device; }
};

// The simulator's image of a module that a double was asked to load.
struct Twin {
  int gpu = 0;
  const abi::Image* image = nullptr;
  std::unique_ptr<hal::Module> module;
  std::set<void*> variables;  // those that have a block
};

// Called with stateMutex() held. DOUBLE_GPUS is their number, and DOUBLE_MEMORY each one's bytes.
class Machine {
 public:
  Machine(const std::string& model, bool reaches_host_memory);

  int gpuCount() const { return static_cast<int>(gpus_.size()); }
  const hal::DeviceInfo& info(int gpu) const { return gpus_.at(gpu).device->info(); }
  size_t memoryBytes() const { return memory_bytes_; }

  // Null when the GPU is full.
  Block* allocate(int gpu, size_t bytes, hal::MemoryKind kind);
  Block& registerHost(int gpu, void* host, size_t bytes);
  void remove(const Block& block);
  // The block that holds `address`, which must hold all the bytes; null for pageable memory.
  Block* find(const void* address, size_t bytes = 1);
  size_t blockCount(int gpu) const;

  Twin load(int gpu, const abi::Image& image);
  void unload(Twin& twin);
  std::optional<hal::Symbol> variable(Twin& twin, const std::string& name);

  // These two return the step that does the work, which fails if the memory has been freed by then.
  std::function<void()> copier(void* to, const void* from, size_t bytes);
  std::function<void()> filler(void* to, uint8_t value, size_t bytes);

  // Returns the simulator's message if the kernel faults.
  std::optional<std::string> launch(Twin& twin, const std::string& kernel,
                                    const hal::LaunchShape& shape,
                                    std::span<const uint64_t> arguments);

 private:
  struct Gpu {
    std::unique_ptr<hal::Device> device;
    size_t used_bytes = 0;
  };

  void onQueue(int gpu, const std::function<void(hal::Queue&)>& work);

  std::vector<Gpu> gpus_;
  size_t memory_bytes_;
  std::map<const char*, Block, std::greater<>> blocks_;
};

// Whether the simulator's message is about a trap, and not a bad address.
bool isTrap(const std::string& fault);
bool isEndlessWait(const std::string& fault);

}  // namespace ferry::doubles
