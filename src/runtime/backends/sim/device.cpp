#include "runtime/backends/sim/device.h"

#include "runtime/backends/common/synchronous.h"
#include "runtime/backends/sim/allocator.h"
#include "runtime/backends/sim/module.h"
#include "runtime/backends/sim/queue.h"
#include "support/error.h"

namespace ferry::backends::sim {
namespace {

std::string whyNoHostAccess(const abi::Arch& arch, const Settings& settings, bool unified_memory) {
  if (arch.isRadeon()) return "a Radeon has no XNACK";
  // A real H100 follows host pointers on some machines only, so this one does when asked to.
  if (arch.isa == abi::Isa::Nvptx)
    return unified_memory || settings.apu_maps
               ? ""
               : "sim:h100 reaches host memory only in a program that requires "
                 "unified_shared_memory, or with OMPX_APU_MAPS=1";
  return settings.xnack ? "" : "XNACK is off; set HSA_XNACK=1";
}

hal::DeviceInfo describe(const Model& model, const Settings& settings, bool unified_memory,
                         unsigned index) {
  abi::Arch arch{model.isa, true, std::string(model.processor)};
  if (model.isa == abi::Isa::Amdgcn && !arch.isRadeon())
    arch.xnack = settings.xnack ? abi::Xnack::On : abi::Xnack::Off;
  return {.backend = "sim",
          .name = fmt::format("Simulated {}", model.product),
          .uid = fmt::format("sim-{}-{}", model.name, index),
          .arch = arch,
          .memory_bytes = model.memory_bytes,
          .compute_units = model.compute_units,
          .max_teams = model.max_teams,
          .max_threads_per_team = kMaxThreads,
          .max_threads_per_unit = arch.isRadeon() ? kMaxThreads : 2 * kMaxThreads,
          .shared_bytes_per_team = model.shared_bytes,
          .is_apu = model.is_apu,
          .why_no_host_access = whyNoHostAccess(arch, settings, unified_memory),
          .synchronous = true,
          .watches_pools = true};
}

class Device final : public hal::Device {
 public:
  Device(const Model& model, const Settings& settings, hal::DeviceInfo info, bool reaches_host)
      : gpu_(model, settings, std::move(info), reaches_host), allocator_(gpu_) {}

  const hal::DeviceInfo& info() const override { return gpu_.info; }

  int fit(const abi::Arch& arch) const override {
    if (!arch.simulated || arch.processor != gpu_.model.processor) return 0;
    if (arch.xnack == abi::Xnack::Unspecified) return 1;
    return arch.xnack == info().arch.xnack ? 2 : 0;
  }

  std::unique_ptr<hal::Module> load(const abi::Image& image) override {
    if (fit(image.arch) == 0) fail("{} cannot run code for {}", info().name, image.arch.name());
    return loadModule(gpu_, image);
  }

  hal::Allocator& allocator() override { return allocator_; }
  std::unique_ptr<hal::Queue> createQueue() override { return sim::createQueue(gpu_); }
  std::unique_ptr<hal::Event> createEvent() override {
    return std::make_unique<SynchronousEvent>();
  }
  uint64_t migratedPages() const override { return gpu_.memory.migratedPages(); }

 private:
  Gpu gpu_;
  Allocator allocator_;
};

}  // namespace

std::unique_ptr<hal::Device> createDevice(const Model& model, const Settings& settings,
                                          bool unified_memory, unsigned index) {
  hal::DeviceInfo info = describe(model, settings, unified_memory, index);
  // With XNACK off, an APU still runs a unified-memory program in place, after a warning.
  bool reaches_host = info.reachesHostMemory() || (model.is_apu && unified_memory);
  return std::make_unique<Device>(model, settings, std::move(info), reaches_host);
}

}  // namespace ferry::backends::sim
