// Finds launches that leave the device idle, and arrays whose alignment slows them. The time that
// these waste is an estimate.
#pragma once

#include <map>

#include "runtime/profile/log_reader.h"
#include "tools/profile/findings.h"

namespace ferry::tools {

class KernelFindings : public profile::Consumer {
 public:
  explicit KernelFindings(Findings& findings) : findings_(findings) {}

  void consume(const profile::Process& process, const profile::Record& record) override;
  void processEnds(const profile::Process& process) override;

 private:
  // Launches of one kernel with one shape mostly follow each other, so its verdict is kept.
  struct Verdict {
    std::tuple<uint32_t, uint32_t, uint32_t, uint64_t> shape;
    Finding* finding = nullptr;
    double idle = 0;  // the share of the time that a better launch would save
  };

  struct Misaligned {
    uint64_t bytes;
    Finding* finding;
  };

  void onZeroCopy(const profile::Process& process, const profile::ZeroCopy& mapping);
  void onLaunch(const profile::Process& process, const profile::Launch& launch);
  void judge(const profile::Process& process, const profile::Launch& launch, Verdict& verdict);

  Findings& findings_;
  std::map<uint32_t, Verdict> verdicts_;
  std::map<uint64_t, Misaligned> misaligned_;
};

}  // namespace ferry::tools
