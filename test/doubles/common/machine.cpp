#include "doubles/common/machine.h"

#include <algorithm>
#include <cstring>

#include "doubles/common/referee.h"
#include "doubles/common/timeline.h"
#include "runtime/backends/sim/backend.h"
#include "support/error.h"
#include "support/text.h"

namespace ferry::doubles {

Machine::Machine(const std::string& model, bool reaches_host_memory)
    : memory_bytes_(integerSetting("DOUBLE_MEMORY").value_or(int64_t{16} << 30)) {
  auto count = static_cast<unsigned>(integerSetting("DOUBLE_GPUS").value_or(1));
  if (count == 0) return;
  for (auto& device : backends::sim::discover({model, count, reaches_host_memory}).devices)
    gpus_.push_back({std::move(device)});
}

Block* Machine::allocate(int gpu, size_t bytes, hal::MemoryKind kind) {
  Gpu& owner = gpus_.at(gpu);
  if (bytes > memory_bytes_ - (kind == hal::MemoryKind::Device ? owner.used_bytes : 0))
    return nullptr;
  auto* begin = static_cast<char*>(owner.device->allocator().allocate(bytes, kind));
  if (!begin) return nullptr;
  if (kind == hal::MemoryKind::Device) owner.used_bytes += bytes;
  return &(blocks_[begin] = {.begin = begin, .bytes = bytes, .gpu = gpu, .kind = kind});
}

Block& Machine::registerHost(int gpu, void* host, size_t bytes) {
  gpus_.at(gpu).device->allocator().pin(host, bytes);
  auto* begin = static_cast<char*>(host);
  return blocks_[begin] = {.begin = begin,
                           .bytes = bytes,
                           .gpu = gpu,
                           .kind = hal::MemoryKind::Pinned,
                           .origin = Block::Origin::Registered};
}

void Machine::remove(const Block& block) {
  Gpu& owner = gpus_.at(block.gpu);
  if (block.origin == Block::Origin::Registered) {
    owner.device->allocator().unpin(block.begin, block.bytes);
  } else {
    owner.device->allocator().release(block.begin, block.bytes, block.kind);
    if (block.onDevice()) owner.used_bytes -= block.bytes;
  }
  blocks_.erase(blocks_.find(block.begin));
}

Block* Machine::find(const void* address, size_t bytes) {
  const auto* begin = static_cast<const char*>(address);
  auto below = blocks_.lower_bound(begin);
  if (below == blocks_.end() || begin >= below->first + below->second.bytes) return nullptr;
  require(begin + bytes <= below->first + below->second.bytes,
          "{} bytes at {} run past the end of their allocation", bytes, address);
  return &below->second;
}

size_t Machine::blockCount(int gpu) const {
  return std::ranges::count(blocks_, gpu, [](const auto& entry) { return entry.second.gpu; });
}

Twin Machine::load(int gpu, const abi::Image& image) {
  return {.gpu = gpu, .image = &image, .module = gpus_.at(gpu).device->load(image)};
}

void Machine::unload(Twin& twin) {
  for (void* variable : twin.variables) blocks_.erase(static_cast<char*>(variable));
  twin.module.reset();
}

std::optional<hal::Symbol> Machine::variable(Twin& twin, const std::string& name) {
  std::optional<hal::Symbol> symbol = twin.module->variable(name);
  if (!symbol) return std::nullopt;
  auto* begin = static_cast<char*>(symbol->address);
  twin.variables.insert(begin);
  blocks_[begin] = {
      .begin = begin, .bytes = symbol->bytes, .gpu = twin.gpu, .origin = Block::Origin::Variable};
  return symbol;
}

void Machine::onQueue(int gpu, const std::function<void(hal::Queue&)>& work) {
  std::unique_ptr<hal::Queue> queue = gpus_.at(gpu).device->createQueue();
  work(*queue);
  queue->synchronize();
}

std::function<void()> Machine::copier(void* to, const void* from, size_t bytes) {
  bool to_known = find(to, bytes), from_known = find(from, bytes);
  return [=, this] {
    Block *target = find(to, bytes), *source = find(from, bytes);
    require((target || !to_known) && (source || !from_known), "memory was freed during a copy");
    bool to_device = target && target->onDevice(), from_device = source && source->onDevice();
    if (!to_device && !from_device) {
      std::memmove(to, from, bytes);
      return;
    }
    auto direction = !from_device ? hal::Direction::HostToDevice
                     : !to_device ? hal::Direction::DeviceToHost
                                  : hal::Direction::DeviceToDevice;
    onQueue(to_device ? target->gpu : source->gpu,
            [&](hal::Queue& queue) { queue.copy(to, from, bytes, direction); });
  };
}

std::function<void()> Machine::filler(void* to, uint8_t value, size_t bytes) {
  return [=, this] {
    Block* target = find(to, bytes);
    require(target != nullptr, "a fill of memory that is not allocated");
    if (target->onDevice())
      onQueue(target->gpu, [&](hal::Queue& queue) { queue.fill(to, value, bytes); });
    else
      std::memset(to, value, bytes);
  };
}

std::optional<std::string> Machine::launch(Twin& twin, const std::string& kernel,
                                           const hal::LaunchShape& shape,
                                           std::span<const uint64_t> arguments) {
  const abi::KernelInfo* info = twin.image->kernel(kernel);
  require(info != nullptr, "the simulator's image has no kernel {}", kernel);
  std::optional<std::string> fault;
  timeline::unlocked([&] {
    try {
      onQueue(twin.gpu, [&](hal::Queue& queue) {
        queue.launch(twin.module->kernel(*info), shape, arguments);
      });
    } catch (const Error& error) {
      fault = error.what();
    }
  });
  return fault;
}

bool isTrap(const std::string& fault) { return fault.find("trap") != std::string::npos; }

bool isEndlessWait(const std::string& fault) {
  return fault.find("endless wait") != std::string::npos;
}

}  // namespace ferry::doubles
