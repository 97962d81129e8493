#include "runtime/backends/hsa/device.h"

#include <array>
#include <utility>

#include "runtime/backends/hsa/module.h"
#include "runtime/backends/hsa/queue.h"
#include "support/error.h"

namespace ferry::backends::hsa {
namespace {

using Name = std::array<char, 65>;  // ROCr writes at most 64

// The ISA's name is like "amdgcn-amd-amdhsa--gfx942:sramecc+:xnack-". Its XNACK feature is what the
// kernel driver granted this process, which may not be what HSA_XNACK asked for.
abi::Arch architecture(const Api& api, hsa_agent_t gpu) {
  auto isa = api.agentInfo<hsa_isa_t>(gpu, HSA_AGENT_INFO_ISA);
  uint32_t length = 0;
  api.check(api.isa_get_info_alt(isa, HSA_ISA_INFO_NAME_LENGTH, &length), "name an ISA");
  std::string name(length + 1, '\0');
  api.check(api.isa_get_info_alt(isa, HSA_ISA_INFO_NAME, name.data()), "name an ISA");
  auto has = [&](const char* feature) { return name.find(feature) != std::string::npos; };
  return {abi::Isa::Amdgcn, false, api.agentInfo<Name>(gpu, HSA_AGENT_INFO_NAME).data(),
          has(":xnack+")   ? abi::Xnack::On
          : has(":xnack-") ? abi::Xnack::Off
                           : abi::Xnack::Unspecified};
}

uint32_t clockKilohertz(const Api& api, hsa_agent_t gpu, const std::string& processor) {
  uint64_t hertz = 0;
  api.agent_get_info(gpu, static_cast<hsa_agent_info_t>(+kAgentInfoTimestampFrequency), &hertz);
  if (hertz != 0) return hertz / 1000;
  // An older ROCr does not say.
  return processor == "gfx906" || processor == "gfx908" || processor == "gfx90a" ? 25'000 : 0;
}

bool isApu(const Api& api, hsa_agent_t gpu) {
  uint64_t properties = 0;
  api.agent_get_info(gpu, static_cast<hsa_agent_info_t>(+kAgentInfoMemoryProperties), &properties);
  // An older ROCr or kernel driver does not say, so the MI300A is known by its PCI id as well.
  constexpr uint32_t kMi300a = 0x74a0;
  return (properties & kMemoryPropertyApu) ||
         api.agentInfo<uint32_t>(gpu, HSA_AMD_AGENT_INFO_CHIP_ID) == kMi300a;
}

hal::DeviceInfo describe(const Api& api, const Agent& agent) {
  auto number = [&](int attribute) { return api.agentInfo<uint32_t>(agent.gpu, attribute); };
  hal::DeviceInfo info;
  info.backend = "hsa";
  info.arch = architecture(api, agent.gpu);
  info.name = api.agentInfo<Name>(agent.gpu, HSA_AMD_AGENT_INFO_PRODUCT_NAME).data();
  if (info.name.empty()) info.name = "AMD " + info.arch.processor;
  // The partitions of one GPU may share a UUID, but not a node.
  info.uid = fmt::format("{}-{}", api.agentInfo<Name>(agent.gpu, HSA_AMD_AGENT_INFO_UUID).data(),
                         number(HSA_AMD_AGENT_INFO_DRIVER_NODE_ID));
  info.memory_bytes = api.poolInfo<size_t>(agent.device_pool, HSA_AMD_MEMORY_POOL_INFO_SIZE);
  info.compute_units = number(HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT);
  info.max_threads_per_team = number(HSA_AGENT_INFO_WORKGROUP_MAX_SIZE);
  // A packet gives the grid's size in threads, not teams.
  info.max_teams = number(HSA_AGENT_INFO_GRID_MAX_SIZE) / info.max_threads_per_team;
  info.max_threads_per_unit =
      number(HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU) * number(HSA_AGENT_INFO_WAVEFRONT_SIZE);
  info.shared_bytes_per_team = agent.group_bytes;
  info.is_apu = isApu(api, agent.gpu);
  if (info.arch.xnack == abi::Xnack::Off) info.why_no_host_access = "XNACK is off; set HSA_XNACK=1";
  if (info.arch.xnack == abi::Xnack::Unspecified) info.why_no_host_access = "it has no XNACK";
  info.clock_kilohertz = clockKilohertz(api, agent.gpu, info.arch.processor);
  info.traps_dump_core = true;
  return info;
}

}  // namespace

Device::Device(std::shared_ptr<System> system, const Agent& agent)
    : system_(std::move(system)),
      agent_(agent),
      info_(describe(system_->api, agent)),
      allocator_(*system_, agent, info_),
      packet_queues_(*system_, agent.gpu) {}

int Device::fit(const abi::Arch& arch) const { return hsa::fit(arch, info_.arch); }

std::unique_ptr<hal::Module> Device::load(const abi::Image& image) {
  system_->throwIfInherited();
  return std::make_unique<Module>(*system_, agent_.gpu, info_, image);
}

std::unique_ptr<hal::Queue> Device::createQueue() {
  system_->throwIfInherited();
  return std::make_unique<Queue>(*system_, agent_, packet_queues_.leastUsed());
}

std::unique_ptr<hal::Event> Device::createEvent() { return std::make_unique<Event>(); }

void Device::abandonWork() { system_->recordFault("halted", kTrapAdvice); }

hal::NativeHandles Device::nativeHandles() { return {static_cast<intptr_t>(agent_.gpu.handle)}; }

}  // namespace ferry::backends::hsa
