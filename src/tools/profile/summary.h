// Totals by kernel and by variable, over all processes.
#pragma once

#include <map>
#include <optional>

#include "runtime/profile/log_reader.h"

namespace ferry::tools {

struct KernelTotals {
  profile::Kernel kernel;
  std::string title;
  std::string arch;
  uint64_t calls = 0;
  uint64_t time = 0;
  uint64_t migrated_pages = 0;
  // What its own directive moved.
  uint64_t bytes_to_device = 0;
  uint64_t bytes_from_device = 0;
  // Of its longest launch.
  uint64_t longest = 0;
  uint32_t teams = 0;  // 0, as are the threads, where the cpu device cut the work as it liked
  uint32_t threads = 0;
  std::optional<double> occupancy;
};

struct VariableTotals {
  profile::Site site;
  uint64_t allocations = 0;
  uint64_t copies = 0;
  uint64_t bytes_to_device = 0;
  uint64_t bytes_from_device = 0;
  uint64_t time = 0;  // of the copies

  double gigabytesPerSecond() const {
    return time == 0 ? 0 : static_cast<double>(bytes_to_device + bytes_from_device) / time;
  }
};

// The share of a GPU's threads that a launch keeps busy; nothing on the cpu device.
std::optional<double> achievedOccupancy(const profile::Process& process,
                                        const profile::Launch& launch);

class Summary : public profile::Consumer {
 public:
  void consume(const profile::Process& process, const profile::Record& record) override;
  void processEnds(const profile::Process& process) override;

  // The longest-running first.
  std::vector<KernelTotals> kernels() const;
  std::vector<VariableTotals> variables() const;

 private:
  KernelTotals& totalsOf(const profile::Process& process, const profile::Launch& launch);
  VariableTotals& totalsOf(const profile::Process& process, uint32_t site);

  std::map<std::pair<std::string, std::string>, KernelTotals> kernels_;
  std::map<std::tuple<std::string, uint32_t, std::string>, VariableTotals> variables_;
  // The same, by the numbers of the process being read.
  std::map<std::pair<uint32_t, uint32_t>, KernelTotals*> kernel_of_;
  std::map<uint32_t, VariableTotals*> variable_of_;
};

}  // namespace ferry::tools
