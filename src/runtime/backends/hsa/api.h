// The part of ROCr, AMD's HSA runtime, that Ferry calls. The types are those of its own headers.
#pragma once

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#include <string>

#include "runtime/backends/common/vendor_library.h"

namespace ferry::backends::hsa {

// Queries that are newer than Debian 12's headers. An older ROCr refuses them.
inline constexpr int kAgentInfoTimestampFrequency = 0xA016;
inline constexpr int kAgentInfoNearestCpu = 0xA113;
inline constexpr int kAgentInfoMemoryProperties = 0xA114;
inline constexpr uint64_t kMemoryPropertyApu = 1 << 1;

// Each is the function hsa_NAME.
#define FERRY_HSA_FUNCTIONS(X)             \
  X(init)                                  \
  X(shut_down)                             \
  X(status_string)                         \
  X(system_get_info)                       \
  X(iterate_agents)                        \
  X(agent_get_info)                        \
  X(isa_get_info_alt)                      \
  X(signal_create)                         \
  X(signal_destroy)                        \
  X(signal_load_scacquire)                 \
  X(signal_store_screlease)                \
  X(signal_silent_store_relaxed)           \
  X(signal_wait_scacquire)                 \
  X(queue_create)                          \
  X(queue_destroy)                         \
  X(queue_load_read_index_scacquire)       \
  X(queue_add_write_index_relaxed)         \
  X(code_object_reader_create_from_memory) \
  X(code_object_reader_destroy)            \
  X(executable_create_alt)                 \
  X(executable_load_agent_code_object)     \
  X(executable_freeze)                     \
  X(executable_destroy)                    \
  X(executable_get_symbol_by_name)         \
  X(executable_symbol_get_info)            \
  X(amd_agent_iterate_memory_pools)        \
  X(amd_memory_pool_get_info)              \
  X(amd_memory_pool_allocate)              \
  X(amd_memory_pool_free)                  \
  X(amd_agent_memory_pool_get_info)        \
  X(amd_agents_allow_access)               \
  X(amd_memory_async_copy)                 \
  X(amd_memory_async_copy_rect)            \
  X(amd_memory_fill)                       \
  X(amd_memory_lock_to_pool)               \
  X(amd_memory_unlock)                     \
  X(amd_pointer_info)                      \
  X(amd_svm_attributes_set)                \
  X(amd_profiling_set_profiler_enabled)    \
  X(amd_profiling_async_copy_enable)       \
  X(amd_profiling_get_dispatch_time)       \
  X(amd_profiling_get_async_copy_time)     \
  X(amd_register_system_event_handler)

struct Api {
  explicit Api(const VendorLibrary& library);

  std::string describe(hsa_status_t status) const;
  // `action` completes "the HSA runtime cannot ...".
  void check(hsa_status_t status, const char* action) const;

  template <typename Value>
  Value agentInfo(hsa_agent_t agent, int attribute) const {
    Value value{};
    check(agent_get_info(agent, static_cast<hsa_agent_info_t>(attribute), &value),
          "describe an agent");
    return value;
  }

  template <typename Value>
  Value poolInfo(hsa_amd_memory_pool_t pool, hsa_amd_memory_pool_info_t attribute) const {
    Value value{};
    check(amd_memory_pool_get_info(pool, attribute, &value), "describe a memory pool");
    return value;
  }

  template <typename Value>
  Value systemInfo(hsa_system_info_t attribute) const {
    Value value{};
    check(system_get_info(attribute, &value), "describe the system");
    return value;
  }

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name
#define FERRY_DECLARE(name) decltype(&hsa_##name) name = nullptr;
  FERRY_HSA_FUNCTIONS(FERRY_DECLARE)
#undef FERRY_DECLARE
};

}  // namespace ferry::backends::hsa
