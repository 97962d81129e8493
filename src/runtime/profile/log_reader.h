#pragma once

#include <filesystem>
#include <map>

#include "runtime/profile/records.h"

namespace ferry::profile {

// A process, and what its log has defined so far. Every record that is handed out refers only to
// devices, sites and kernels that are here.
struct Process {
  std::filesystem::path log;
  LogHeader header;
  uint32_t index = 0;  // among the processes of the run
  int64_t origin = 0;  // the start of the run, on this process's clock
  std::map<uint32_t, Device> devices;
  std::vector<Site> sites;
  std::vector<Kernel> kernels;
  std::vector<KernelDetails> details;  // one for each kernel
  uint32_t queue = 0;                  // of the copy or launch that is being handed out

  // "rank 1: ./a.out" or "a.out (pid 123)".
  std::string title() const;
  // Nanoseconds since the run began.
  int64_t sinceStart(Time time) const { return static_cast<int64_t>(time.nanoseconds - origin); }
};

// Sees the processes of a run one after the other, and each one's records in order.
class Consumer {
 public:
  virtual ~Consumer() = default;
  virtual void processBegins(const Process& /*process*/) {}
  virtual void consume(const Process& process, const Record& record) = 0;
  virtual void processEnds(const Process& /*process*/) {}
};

// The logs in a folder, or the one log at `path`, ordered by rank and then by start.
std::vector<Process> findProcesses(const std::filesystem::path& path);

// Streams the log, in constant memory. Fails on one that is truncated or corrupt.
void replay(Process& process, const std::vector<Consumer*>& consumers);

// "target", "enter data", "exit data", "update" or "routine".
std::string_view directiveName(events::DirectiveKind kind);

}  // namespace ferry::profile
