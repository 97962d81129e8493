#include "runtime/backends/cpu/machine.h"

#include <sys/sysinfo.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <vector>

#include "runtime/backends/common/processor.h"
#include "support/error.h"
#include "support/launcher.h"
#include "support/text.h"

namespace ferry::backends::cpu {
namespace {

cpu_set_t allowedProcessors() {
  cpu_set_t set;
  if (sched_getaffinity(0, sizeof set, &set) != 0) std::memset(&set, 0xff, sizeof set);
  return set;
}

// Read when the library loads: later, the host's OpenMP runtime may bind this thread to one core.
const cpu_set_t kStartingProcessors = allowedProcessors();

// The beginning of a file of /proc or /sys; empty when there is none.
std::string readStart(const char* path) {
  std::string text(512, '\0');
  FILE* file = std::fopen(path, "re");
  if (!file) return {};
  text.resize(std::fread(text.data(), 1, text.size(), file));
  std::fclose(file);
  return text;
}

uint64_t numberAt(const char* text) { return std::strtoull(text, nullptr, 10); }

// A container's share of processor time, in cores; 0 for no limit.
uint32_t coreQuota() {
  std::string text = readStart("/sys/fs/cgroup/cpu.max");
  size_t space = text.find(' ');
  if (space == std::string::npos) return 0;
  uint64_t quota = numberAt(text.c_str()), period = numberAt(text.c_str() + space);
  return period == 0 ? 0 : (quota + period - 1) / period;
}

uint32_t ranksOnNode() { return std::max<int64_t>(localRankCount().value_or(1), 1); }

// A launcher may have bound the rank to its share already, to a socket, or not at all.
cpu_set_t shareOfProcessors() {
  size_t rank = localRank().value_or(0), ranks = ranksOnNode();
  if (ranks == 1) return kStartingProcessors;
  std::vector<int> allowed;
  for (int processor = 0; processor < CPU_SETSIZE; processor++)
    if (CPU_ISSET(processor, &kStartingProcessors)) allowed.push_back(processor);
  size_t share = std::clamp<size_t>(sysconf(_SC_NPROCESSORS_ONLN) / ranks, 1, allowed.size());
  size_t first = rank % (allowed.size() / share) * share;
  cpu_set_t set;
  CPU_ZERO(&set);
  for (size_t i = first; i < first + share; i++) CPU_SET(allowed[i], &set);
  return set;
}

uint32_t coresToUse(const cpu_set_t& processors) {
  std::string name = deviceVariable("OMP_NUM_THREADS");
  if (std::optional<std::string> list = setting(name.c_str())) {
    std::optional<int64_t> first = parseInteger(list->substr(0, list->find(',')));
    if (!first || *first < 1) fail("{} is '{}'; set it to a positive number", name, *list);
    return std::min<int64_t>(*first, CPU_SETSIZE);
  }
  uint32_t cores = CPU_COUNT(&processors), quota = coreQuota();
  return quota == 0 ? cores : std::clamp(quota / ranksOnNode(), 1U, cores);
}

abi::VectorLevel vectorLevel() {
  abi::VectorLevel widest = widestVectors();
  std::optional<std::string> cap = setting("FERRY_CPU_VECTORS");
  if (!cap || widest == abi::VectorLevel::Neon) return widest;
  const std::vector<std::string> names = {"sse2", "avx2", "avx512"};
  auto found = std::ranges::find(names, *cap);
  if (found == names.end())
    fail("FERRY_CPU_VECTORS is '{}'; did you mean '{}'?", *cap, nearest(*cap, names));
  return std::min(widest, static_cast<abi::VectorLevel>(found - names.begin()));
}

uint64_t memoryBytes() {
  struct sysinfo system{};
  sysinfo(&system);
  uint64_t total = (system.totalram + system.totalswap) * system.mem_unit;
  uint64_t limit = numberAt(readStart("/sys/fs/cgroup/memory.max").c_str());
  return limit == 0 ? total : std::min(total, limit);
}

uint64_t cacheBytes() {
  uint64_t kib = numberAt(readStart("/sys/devices/system/cpu/cpu0/cache/index3/size").c_str());
  return kib != 0 ? kib << 10 : 32 << 20;
}

// OMP_STACKSIZE is in KiB unless a letter says otherwise.
size_t stackBytes(size_t least) {
  constexpr int64_t kAddressSpace = int64_t{1} << 47;
  std::string name = deviceVariable("OMP_STACKSIZE");
  std::optional<std::string> text = setting(name.c_str());
  if (!text) return least;
  std::string_view size = *text;
  if (size.ends_with("kb") || size.ends_with("mb") || size.ends_with("gb") || size.ends_with("tb"))
    size.remove_suffix(1);
  size_t power = std::string_view("bkmgt").find(size.back());
  if (power == std::string_view::npos)
    power = 1;
  else
    size.remove_suffix(1);
  std::optional<int64_t> count = parseInteger(size);
  if (!count || *count < 0) fail("{} is '{}'; set it to a size such as 64M", name, *text);
  if (*count >= kAddressSpace >> (10 * power))
    fail("{} is '{}', which no stack can have; set it to a size such as 64M", name, *text);
  return std::max<size_t>(*count << (10 * power), least);
}

Machine examine() {
  cpu_set_t processors = shareOfProcessors();
  return {.processors = processors,
          .cores = coresToUse(processors),
          .max_threads = abi::kCpuLargestTeam,
          .vector_level = vectorLevel(),
          .memory_bytes = memoryBytes(),
          .cache_bytes = cacheBytes(),
          .stack_bytes = stackBytes(32 << 20),
          .fiber_stack_bytes = stackBytes(8 << 20)};
}

}  // namespace

const Machine& machine() {
  static const Machine found = examine();
  return found;
}

uint64_t availableMemory() {
  constexpr std::string_view kField = "MemAvailable:";
  std::string text = readStart("/proc/meminfo");
  size_t field = text.find(kField);
  if (field == std::string::npos) return machine().memory_bytes;
  struct sysinfo system{};
  sysinfo(&system);
  return (numberAt(text.c_str() + field + kField.size()) << 10) + system.freeswap * system.mem_unit;
}

std::string deviceVariable(const std::string& name) {
  for (const char* suffix : {"_DEV", "_ALL"})
    if (setting((name + suffix).c_str())) return name + suffix;
  return name;
}

}  // namespace ferry::backends::cpu
