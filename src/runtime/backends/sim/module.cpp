#include "runtime/backends/sim/module.h"

#include <dlfcn.h>

#include <cstring>
#include <map>

#include "runtime/backends/common/shared_object.h"
#include "runtime/backends/sim/hooks.h"
#include "support/error.h"

namespace ferry::backends::sim {
namespace {

[[noreturn]] void failCorrupt(std::string_view missing) {
  fail("the simulator's device image is corrupt: it has no {}; link the program again", missing);
}

std::string_view codeOf(const abi::Image& image) {
  const abi::Payload* payload = image.payload(abi::PayloadKind::SharedObject);
  if (!payload) failCorrupt("code");
  return payload->bytes;
}

class Module final : public hal::Module {
 public:
  Module(Gpu& gpu, const abi::Image& image) : object_(codeOf(image)) {
    hal::Symbol table = required(abi::sim::kHooksSymbol);
    uint32_t version = *static_cast<uint32_t*>(required(abi::sim::kVersionSymbol).address);
    if (version > abi::sim::kVersion || table.bytes > sizeof(abi::sim::Hooks))
      fail("this program's simulator code is from a newer Ferry; run it with that release");
    std::memcpy(table.address, &hooks(), table.bytes);

    for (const abi::KernelInfo& info : image.kernels) {
      void* code = required(info.name + abi::sim::kKernelSuffix).address;
      kernels_.try_emplace(info.name, gpu.info, info, *static_cast<abi::sim::Kernel*>(code));
    }

    dl_find_object loaded{};
    if (_dl_find_object(table.address, &loaded) != 0) internalError("a loaded image is not mapped");
    memory_ = {reinterpret_cast<uintptr_t>(loaded.dlfo_map_start),
               reinterpret_cast<uintptr_t>(loaded.dlfo_map_end), Region::Kind::Device, &gpu.memory};
    AddressSpace::get()->assign(memory_);
  }

  ~Module() override { AddressSpace::get()->erase(memory_.begin, memory_.end); }

  hal::Kernel& kernel(const abi::KernelInfo& info) override {
    auto found = kernels_.find(info.name);
    if (found == kernels_.end()) failCorrupt(info.name);
    return found->second;
  }

  std::optional<hal::Symbol> variable(const std::string& name) override {
    return object_.symbol(name);
  }

 private:
  hal::Symbol required(const std::string& name) const {
    std::optional<hal::Symbol> symbol = object_.symbol(name);
    if (!symbol) failCorrupt(name);
    return *symbol;
  }

  SharedObject object_;
  std::map<std::string, Kernel> kernels_;
  Region memory_{};
};

}  // namespace

std::unique_ptr<hal::Module> loadModule(Gpu& gpu, const abi::Image& image) {
  return std::make_unique<Module>(gpu, image);
}

}  // namespace ferry::backends::sim
