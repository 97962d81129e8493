// The subcommands of `ferry`. Each returns the exit status.
#pragma once

#include <string>
#include <vector>

namespace ferry::tools {

int listDevices(bool json);

int runDoctor();

struct KernelsOptions {
  std::string file;
  std::string extract_to;
  bool json = false;
};

int listKernels(const KernelsOptions& options);

struct ProfileOptions {
  std::vector<std::string> command;
  std::string load;
  std::string save;
  std::string json;
  std::string trace;
  std::string html;
};

int runProfile(const ProfileOptions& options);

}  // namespace ferry::tools
