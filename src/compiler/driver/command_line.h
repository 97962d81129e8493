// The flags that are Ferry's own. All others go to Clang's or Flang's driver untouched.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "abi/arch.h"

namespace ferry::driver {

enum class Language { C, Cxx, Fortran };

struct CommandLine {
  std::vector<std::string> forwarded;  // with response files expanded
  std::vector<abi::Arch> archs;        // what --offload-arch and its kin came to
  abi::Host host = abi::kThisHost;     // --target, which is also forwarded
  bool archs_given = false;            // false when `archs` is the default, native
  std::vector<abi::Arch> added_archs;  // those that FERRY_ADD_ARCH put into `archs`
  bool openmp = true;                  // false after -fno-openmp
  bool force_usm = false;              // -fopenmp-force-usm, which is also forwarded
  bool sanitize = false;               // -fsanitize=offload
  bool remarks = false;                // -Rpass=ferry
  bool missed_remarks = false;         // -Rpass-missed=ferry
  bool vectorize = true;               // unless -fno-vectorize
  bool unsafe_fp_atomics = false;      // -munsafe-fp-atomics
  bool verbose = false;                // -v
  bool dry_run = false;                // -###
  bool help = false;
  bool version = false;
  std::string cuda_path;  // --cuda-path
  std::string rocm_path;  // --rocm-path or --rocm-device-lib-path
};

CommandLine parseCommandLine(std::span<const std::string> arguments, Language language);

// Replaces each @FILE with the words in that file.
std::vector<std::string> expandResponseFiles(std::span<const std::string> words);

}  // namespace ferry::driver
