#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "compiler/driver/embed.h"
#include "compiler/driver/job.h"
#include "compiler/driver/session.h"

namespace ferry::driver {

// Runs Clang's jobs for one source after another. Those of a source come in this order:
//
//   host to bitcode | each device to bitcode | pack those | host bitcode and package to an object
//
// The devices' run together and leave their IR unoptimised, and Ferry does the packing. Under -E,
// -M and -fsyntax-only the devices' jobs come first, and then one for the host.
class ClangCompile {
 public:
  explicit ClangCompile(const Session& session) : session_(session) {}

  void run(Job job);
  // Runs the device jobs that no other job follows.
  void finish();

 private:
  void queueDevice(Job job);
  void runDevices();
  void runHost(Job job);
  void preprocess(Job job);
  void writeDependencies();

  const Session& session_;
  Embedding embedding_;
  std::filesystem::path self_maps_marker_;
  std::vector<Job> waiting_;
  // Of the current source.
  std::string dependency_file_;
  bool phony_targets_ = false;
  std::vector<std::string> device_dependencies_;
};

}  // namespace ferry::driver
