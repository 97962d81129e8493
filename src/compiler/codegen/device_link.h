// The whole-program device link for one architecture.
#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "compiler/passes/options.h"

namespace ferry::codegen {

struct DeviceInput {
  std::string name;  // of the object that it came from
  std::string_view bitcode;
  std::map<std::string, std::string> renames;  // of kernels and variables that are local to it
};

// A shared library that has device code to lend: see abi/sharing.h.
struct Lender {
  std::filesystem::path file;
  uint64_t fingerprint = 0;
  std::string archs;  // as the user would list them
  // If it lacks this architecture, the bitcode is another's, and only says what the library
  // defines.
  bool serves = true;
  std::string_view bitcode;
};

enum class Output {
  Program,
  ExportingProgram,  // under -rdynamic, for its plug-ins
  Library,
};

struct DeviceProgram {
  std::vector<DeviceInput> inputs;
  std::vector<Lender> lenders;
  Output output = Output::Program;
};

// As in abi/sharing.h.
struct SharedVariable {
  std::string name;
  uint64_t lender = 0;
  bool is_tentative = false;

  auto operator<=>(const SharedVariable&) const = default;
};

struct LinkedImage {
  std::string image;           // serialised
  std::set<uint64_t> lenders;  // the fingerprints of those that it borrowed from
  std::vector<SharedVariable> variables;
  // For a library.
  std::string lent_code;
  uint64_t fingerprint = 0;
};

// Links for different architectures may run in parallel.
LinkedImage linkDeviceImage(const DeviceProgram& program, const passes::Options& options);

}  // namespace ferry::codegen
