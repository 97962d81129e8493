// The GPUs that can be simulated, and the settings that apply to all of them.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string_view>

#include "abi/arch.h"

namespace ferry::backends::sim {

inline constexpr uint32_t kMaxThreads = 1024;  // in a team, on every model

struct Model {
  std::string_view name;  // as FERRY_DEVICES spells it
  std::string_view product;
  abi::Isa isa;
  std::string_view processor;
  bool is_apu;
  uint64_t memory_bytes;
  uint32_t compute_units;
  uint32_t max_teams;
  uint64_t shared_bytes;         // of a team, dynamic shared memory included
  uint64_t static_shared_bytes;  // of a kernel's own variables
  uint64_t stack_bytes;          // of a thread
};

// An empty name gives the default. An unknown one fails with the nearest known one.
const Model& findModel(std::string_view name);

struct Settings {
  std::optional<uint64_t> seed;                  // FERRY_SIM_SEED
  std::optional<std::chrono::seconds> patience;  // FERRY_SIM_TIMEOUT
  bool xnack = false;                            // HSA_XNACK
  bool apu_maps = false;                         // OMPX_APU_MAPS
};

Settings readSettings();

}  // namespace ferry::backends::sim
