// Start-up and agents.
#include <cstring>

#include "doubles/hsa/runtime.h"
#include "support/clock.h"
#include "support/text.h"

namespace ferry::doubles {
namespace {

hsa_status_t answerText(void* out, const std::string& text) {
  std::memcpy(out, text.c_str(), text.size() + 1);
  return HSA_STATUS_SUCCESS;
}

// As in CPX mode, all the GPUs are partitions with one UUID.
hsa_status_t gpuInfo(int gpu, int attribute, void* out) {
  const Runtime& state = runtime();
  switch (attribute) {
    case HSA_AGENT_INFO_NAME: return answerText(out, state.processor);
    case HSA_AGENT_INFO_PROFILE: return answer(out, HSA_PROFILE_BASE);
    case HSA_AGENT_INFO_ISA: return answer(out, hsa_isa_t{942});
    case HSA_AGENT_INFO_WAVEFRONT_SIZE:
      return answer<uint32_t>(out, state.machine->info(gpu).arch.lanes());
    case HSA_AGENT_INFO_WORKGROUP_MAX_SIZE: return answer<uint32_t>(out, 1024);
    case HSA_AGENT_INFO_GRID_MAX_SIZE: return answer<uint32_t>(out, UINT32_MAX);
    case HSA_AGENT_INFO_QUEUE_MIN_SIZE:
    case HSA_AGENT_INFO_QUEUE_MAX_SIZE: return answer<uint32_t>(out, 64);  // so that rings wrap
    case HSA_AMD_AGENT_INFO_CHIP_ID: return answer<uint32_t>(out, state.apu ? 0x74a0 : 0x74a1);
    case HSA_AMD_AGENT_INFO_DRIVER_NODE_ID: return answer<uint32_t>(out, gpu + 1);
    case HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU: return answer<uint32_t>(out, 32);
    case HSA_AMD_AGENT_INFO_UUID: return answerText(out, "GPU-0123456789abcdef");
    case HSA_AMD_AGENT_INFO_PRODUCT_NAME:
      return answerText(out, "Double of " + textSetting("DOUBLE_MODEL", "mi300x"));
    case HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT:
      return answer<uint32_t>(out, state.machine->info(gpu).compute_units);
    case backends::hsa::kAgentInfoTimestampFrequency:
      return state.old
                 ? HSA_STATUS_ERROR_INVALID_ARGUMENT
                 : answer<uint64_t>(out, state.processor == "gfx90a" ? 25'000'000 : 100'000'000);
    case backends::hsa::kAgentInfoNearestCpu:
      return state.old ? HSA_STATUS_ERROR_INVALID_ARGUMENT : answer(out, kCpu);
    case backends::hsa::kAgentInfoMemoryProperties:
      return state.old ? HSA_STATUS_ERROR_INVALID_ARGUMENT : answer<uint64_t>(out, 2 * state.apu);
    default: violation(fmt::format("the double does not know agent attribute {:#x}", attribute));
  }
}

// Like ROCr's, it is made when the library loads, and so destroyed before anything made earlier.
struct Statics {
  ~Statics() { forbidCalls("after the library's static destructors"); }
} statics;

}  // namespace

Runtime& runtime() {
  static auto* runtime = new Runtime;
  return *runtime;
}

int gpuOf(hsa_agent_t agent) {
  auto gpu = static_cast<int64_t>(agent.handle - agentOf(0).handle);
  require(gpu >= -1 && gpu < runtime().machine->gpuCount(), "an agent that does not exist");
  return static_cast<int>(gpu);
}

uint64_t ticks() { return monotonicNanoseconds() / kNanosecondsPerTick + (uint64_t{1} << 50); }

}  // namespace ferry::doubles

using namespace ferry::doubles;

hsa_status_t hsa_status_string(hsa_status_t status, const char** text) {
  if (status == HSA_STATUS_ERROR)
    return answer(text, "HSA_STATUS_ERROR: A generic error has occurred.");
  if (status == HSA_STATUS_ERROR_EXCEPTION)
    return answer(text, "HSA_STATUS_ERROR_EXCEPTION: A hardware exception has occurred.");
  return HSA_STATUS_ERROR_INVALID_ARGUMENT;
}

hsa_status_t hsa_init() {
  Call call(__func__);
  if (call.fails()) return HSA_STATUS_ERROR;
  Runtime& state = runtime();
  if (state.references == 0) {
    std::string model = textSetting("DOUBLE_MODEL", "mi300x");
    state = {.processor = model == "radeon"   ? "gfx1100"
                          : model == "mi250x" ? "gfx90a"
                                              : "gfx942",
             .apu = model == "mi300a",
             .xnack = ferry::booleanSetting("HSA_XNACK").value_or(false),
             .old = textSetting("DOUBLE_DRIVER", "new") == "old",
             .peers = ferry::booleanSetting("DOUBLE_PEERS").value_or(true),
             .machine = std::make_unique<Machine>(model == "mi250x" ? "mi300x" : model, false)};
  }
  state.references++;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_shut_down() {
  Call call(__func__);
  Runtime& state = runtime();
  require(state.references-- > 0, "hsa_shut_down without hsa_init");
  if (state.references > 0) return HSA_STATUS_SUCCESS;
  require(state.objects.empty(), "{} signals, queues or executables leaked", state.objects.size());
  for (int gpu = 0; gpu < state.machine->gpuCount(); gpu++)
    require(state.machine->blockCount(gpu) == 0, "allocations leaked");
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_system_get_info(hsa_system_info_t attribute, void* out) {
  return inRuntime(__func__, [&] {
    if (attribute == HSA_SYSTEM_INFO_TIMESTAMP) return answer(out, ticks());
    require(attribute == HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, "an unknown system attribute");
    return answer<uint64_t>(out, 1'000'000'000 / kNanosecondsPerTick);
  });
}

hsa_status_t hsa_iterate_agents(hsa_status_t (*visit)(hsa_agent_t, void*), void* data) {
  return inRuntime(__func__, [&] {
    hsa_status_t status = HSA_STATUS_SUCCESS;
    for (int gpu = -1; gpu < runtime().machine->gpuCount() && status == HSA_STATUS_SUCCESS; gpu++)
      timeline::unlocked([&] { status = visit(agentOf(gpu), data); });
    return status;
  });
}

hsa_status_t hsa_agent_get_info(hsa_agent_t agent, hsa_agent_info_t attribute, void* out) {
  return inRuntime(__func__, [&] {
    int gpu = gpuOf(agent);
    if (attribute == HSA_AGENT_INFO_DEVICE)
      return answer(out, gpu < 0 ? HSA_DEVICE_TYPE_CPU : HSA_DEVICE_TYPE_GPU);
    require(gpu >= 0, "a GPU's attribute is asked of the CPU");
    return gpuInfo(gpu, attribute, out);
  });
}

hsa_status_t hsa_isa_get_info_alt(hsa_isa_t /*isa*/, hsa_isa_info_t attribute, void* out) {
  return inRuntime(__func__, [&] {
    std::string name = "amdgcn-amd-amdhsa--" + runtime().processor;
    if (name.ends_with("gfx90a") || name.ends_with("gfx942"))
      name += runtime().xnack ? ":sramecc+:xnack+" : ":sramecc+:xnack-";
    if (attribute == HSA_ISA_INFO_NAME_LENGTH) return answer<uint32_t>(out, name.size() + 1);
    require(attribute == HSA_ISA_INFO_NAME, "an unknown ISA attribute");
    return answerText(out, name);
  });
}

hsa_status_t hsa_amd_register_system_event_handler(hsa_amd_system_event_callback_t handler,
                                                   void* data) {
  return inRuntime(__func__, [&] {
    runtime().event_handlers.emplace_back(handler, data);
    return HSA_STATUS_SUCCESS;
  });
}
