// What a cpu image and the back end that loads it agree on.
//
// An image exports one CpuLinkage. It lists by name the entry points that the image calls, so a
// later release may add entry points freely; changing the meaning of one takes a new version.
// Calls never go through the dynamic linker, which would find the host's libomp.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace ferry::abi {

inline constexpr uint32_t kCpuAbiVersion = 1;
inline constexpr char kCpuLinkageSymbol[] = "__ferry_cpu_linkage";

// x86-64, x86-64-v3 and x86-64-v4. On Arm, every level above the first picks the NEON variant.
enum class VectorLevel : uint32_t { Sse2, Avx2, Avx512, Neon };

struct CpuImport {
  const char* name;
  void* address;  // set by the loader
};

struct CpuLinkage {
  uint32_t version;
  uint32_t import_count;
  CpuImport* imports;
  VectorLevel* vector_level;  // set by the loader; null when the image has only one variant
  void (*construct)();        // the constructors of the image's variables
};

using CpuKernel = void (*)(const uint64_t* arguments);

// What one team or one thread runs.
using CpuRegion = void (*)(void* captures);

// A kernel that can tell the size of its teams has this as its KernelInfo::max_threads. Its teams
// are as large as a GPU's: as their thread limit, which is this unless the launch gives one.
inline constexpr uint32_t kCpuUsualTeamSize = 256;
inline constexpr uint32_t kCpuLargestTeam = 1024;

// How the threads of a parallel region may wait for each other.
enum class CpuWaiting : int32_t {
  Never,
  Anyhow,     // so each needs a system thread
  InRuntime,  // or in a loop that calls __ferry_poll, so they can be fibers
};

// A region that is only a loop shows nobody how many teams and threads ran it. It becomes a
// function that runs any range of iterations, and the back end cuts the ranges as it likes.
struct CpuPiece {
  uint64_t begin;
  uint64_t end;
  // Zero when the program asked for one thread, and so may rely on the order of iterations.
  uint32_t independent;
  // Nonzero when the loop's output will not stay in the caches.
  uint32_t streaming;
};

enum CpuLoopFlags : uint32_t {
  kCpuLoopReduces = 1,      // each piece has private copies to set up and combine
  kCpuLoopUneven = 2,       // the program asked for a dynamic or guided schedule
  kCpuLoopCombined = 4,     // shared among the threads of each team as well
  kCpuLoopHasParallel = 8,  // holds parallel loops, which its piece runs on one thread
  kCpuLoopMayDecline = 16,  // the caller has another way to run it, better for few iterations
};

struct CpuLoop {
  void (*run)(void* captures, const CpuPiece* piece);
  uint32_t flags;
  uint32_t cost;           // instructions an iteration; 0 when there is no telling
  uint32_t written_bytes;  // by an iteration
};

// Every name that an image may import.
std::vector<std::string> cpuEntryPoints();

}  // namespace ferry::abi
