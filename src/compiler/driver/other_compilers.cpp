#include "compiler/driver/other_compilers.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include "support/error.h"
#include "support/text.h"

namespace ferry::driver {
namespace {

using Flags = std::vector<std::string>;
using llvm::StringRef;

// These choose a toolkit or tune NVIDIA's own code generator, and a program is right without them.
bool onlyTunesNvidia(StringRef option) {
  for (StringRef prefix : {"cuda", "maxregcount:", "loadcache:"})
    if (option.starts_with(prefix)) return true;
  option.consume_front("no");
  return llvm::is_contained({"autocollapse", "debug", "fastmath", "fma", "keep", "lineinfo", "lto",
                             "managed", "pinned", "ptxinfo", "rdc", "unified", "unroll"},
                            option);
}

// An item of -gpu=. Code for managed memory leaves out maps, as code for unified memory does.
Flags gpuOption(StringRef option) {
  if (option == "ccnative") return {"-fopenmp-targets=nvptx64-nvidia-cuda"};
  if (option.starts_with("ccall")) return {"--offload-arch=sm_70,sm_80,sm_90,sm_100,sm_120"};
  if (option.consume_front("cc") || option.consume_front("sm_"))
    return {"--offload-arch=sm_" + option.str()};
  if (option == "nofma") return {"-ffp-contract=off"};
  StringRef memory =
      option.starts_with("mem:") ? option.split(':').second.split(':').first : option;
  if (memory == "unified" || memory == "managed") return {"-fopenmp-force-usm"};
  if (memory == "separate" || onlyTunesNvidia(option)) return {};
  fail("Ferry has nothing that stands for '-gpu={}'; leave it out", option.str());
}

Flags standardParallelism(StringRef where, Language language) {
  if (language != Language::Fortran)
    fail(
        "'-stdpar' works only for Fortran's 'do concurrent'; leave it out, and C++'s parallel "
        "algorithms run on the host");
  return {where == "multicore" ? "-fdo-concurrent-to-openmp=host"
                               : "-fdo-concurrent-to-openmp=device"};
}

std::optional<Flags> fromNvidia(StringRef word, Language language) {
  auto [name, value] = word.split('=');
  if (name == "-mp") return Flags{"-fopenmp"};
  if (name == "-nomp") return Flags{"-fno-openmp"};
  if (name == "-Minfo") return Flags{"-Rpass=ferry"};
  if (name == "-stdpar") return standardParallelism(value, language);
  if (word == "-target=gpu" || word == "-target=multicore") return Flags();
  if (name != "-gpu") return std::nullopt;
  Flags flags;
  for (const std::string& option : ferry::split(value, ','))
    llvm::append_range(flags, gpuOption(option));
  return flags;
}

// GCC gives these to the device's link alone. Its math and other libraries are always there.
void addGccProcessors(StringRef options, Flags& flags) {
  constexpr int64_t kOldestNvidia = 70;
  for (const std::string& option : ferry::split(options, ' ')) {
    auto [name, processor] = StringRef(option).split('=');
    if (name != "-march" && name != "-march-map" && name != "-misa") continue;
    // For NVIDIA, it is the oldest GPU that the code is to run on.
    bool too_old = processor.starts_with("sm_") &&
                   parseInteger(processor.substr(3)).value_or(kOldestNvidia) < kOldestNvidia;
    flags.push_back("--offload-arch=" + (too_old ? "sm_70" : processor.str()));
  }
}

std::string gccTarget(StringRef target) {
  if (target.starts_with("nvptx")) return "-fopenmp-targets=nvptx64-nvidia-cuda";
  if (target.starts_with("amdgcn")) return "-fopenmp-targets=amdgcn-amd-amdhsa";
  if (target == "disable") return "--offload-arch=cpu";
  if (target == "default") return "--offload-arch=native";
  fail("unknown offload target '{}'; -foffload takes nvptx-none, amdgcn-amdhsa, default or disable",
       target.str());
}

// Both flags take TARGETS=OPTIONS, or either half alone.
std::optional<Flags> fromGcc(StringRef word) {
  auto [name, value] = word.split('=');
  if (name != "-foffload" && name != "-foffload-options") return std::nullopt;
  auto [targets, options] =
      value.starts_with('-') ? std::pair(StringRef(), value) : value.split('=');
  Flags flags;
  if (name == "-foffload")
    for (const std::string& target : ferry::split(targets, ',')) flags.push_back(gccTarget(target));
  addGccProcessors(options, flags);
  return flags;
}

// MPICH's wrapper passes these on from its own build. Flang refuses them, and needs none.
bool isForGfortranAlone(StringRef word) {
  return word == "-fallow-argument-mismatch" || word == "-fallow-invalid-boz" ||
         word.starts_with("-fstack-protector") || word.starts_with("-ffile-prefix-map=");
}

// Libtool knows a Fortran compiler by its name. To any other it gives the linker's flags bare.
std::optional<Flags> fromLibtool(const std::string& word) {
  if (word == "-soname" || word == "-version-script") return Flags{"-Xlinker", word, "-Xlinker"};
  if (word == "--whole-archive" || word == "--no-whole-archive" || word == "--export-dynamic")
    return Flags{"-Xlinker", word};
  return std::nullopt;
}

}  // namespace

std::optional<Flags> translateFlag(std::string_view word, Language language) {
  if (language == Language::Fortran) {
    if (isForGfortranAlone(word)) return Flags();
    if (std::optional<Flags> flags = fromLibtool(std::string(word))) return flags;
  }
  if (std::optional<Flags> flags = fromGcc(word)) return flags;
  return fromNvidia(word, language);
}

}  // namespace ferry::driver
