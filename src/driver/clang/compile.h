#pragma once

#include <string>
#include <vector>

#include "driver/embed.h"
#include "driver/job.h"
#include "driver/session.h"

namespace ferry::driver {

// Runs Clang's jobs for one source, which come in this order:
//
//   host to bitcode | each device to bitcode | pack those | host bitcode and package to an object
//
// The devices' run together and leave their IR unoptimised, and Ferry does the packing.
class ClangCompile {
 public:
  explicit ClangCompile(const Session& session) : session_(session) {}

  void run(Job job);
  // Runs device jobs that nothing packed, as under -fsyntax-only.
  void finish();

 private:
  void runHost(Job job);
  void queueDevice(Job job);

  const Session& session_;
  Embedding embedding_;
  std::vector<Job> waiting_;
};

}  // namespace ferry::driver
