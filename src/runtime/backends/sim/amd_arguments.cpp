#include "runtime/backends/sim/amd_arguments.h"

#include <cstring>

namespace ferry::backends::sim {
namespace {

// The start of the hidden arguments of code object version 5.
struct HiddenArguments {
  uint32_t block_count[3];
  uint16_t group_size[3];
  uint8_t remainders_and_offsets[46];
  uint16_t grid_dimensions;
  uint8_t buffers_and_queues[54];
  uint32_t dynamic_lds_size;
};
static_assert(offsetof(HiddenArguments, grid_dimensions) == 64);
static_assert(offsetof(HiddenArguments, dynamic_lds_size) == 120);

// The start of an AQL kernel dispatch packet.
struct DispatchPacket {
  uint16_t header;
  uint16_t dimensions;
  uint16_t workgroup_size[4];
  uint32_t grid_size[3];
  uint32_t private_segment_size;
  uint32_t group_segment_size;
};

}  // namespace

void writeAmdArguments(abi::sim::Team& team, const Grid& grid) {
  auto threads = static_cast<uint16_t>(team.threads);
  HiddenArguments hidden{.block_count = {team.teams, 1, 1},
                         .group_size = {threads, 1, 1},
                         .grid_dimensions = 1,
                         .dynamic_lds_size = grid.shape.dynamic_shared_bytes};
  DispatchPacket packet{.dimensions = 1,
                        .workgroup_size = {threads, 1, 1, 0},
                        .grid_size = {team.teams * team.threads, 1, 1},
                        .private_segment_size = static_cast<uint32_t>(grid.kernel.stack_bytes),
                        .group_segment_size = static_cast<uint32_t>(team.shared_bytes)};
  std::memcpy(team.implicit_arguments, &hidden, sizeof hidden);
  std::memcpy(team.dispatch_packet, &packet, sizeof packet);
}

}  // namespace ferry::backends::sim
