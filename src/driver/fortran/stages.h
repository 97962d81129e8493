// The `flang -fc1` commands that one Fortran compile is divided into. Each starts from the command
// that Flang's own driver made of the user's flags.
#pragma once

#include <filesystem>
#include <span>

#include "abi/arch.h"
#include "driver/job.h"

namespace ferry::driver {

// Whether the job turns Fortran source into an object, assembly or LLVM IR.
bool generatesCodeFromSource(const Job& job);

// Each of these adapts the result of the one before. The stages below start from them.
Job forHost(Job job, std::span<const abi::Arch> archs);
Job forDevice(Job host, const std::filesystem::path& host_bitcode,
              const std::filesystem::path& module_dir);
Job forGpu(Job device, const abi::Arch& gpu);

Job preprocess(Job job, const std::filesystem::path& output);
Job sourceToFir(Job job, const std::filesystem::path& output);
// LLVM's optimisations are left for later.
Job firToBitcode(Job job, const std::filesystem::path& input, const std::filesystem::path& output);
Job bitcodeToOutput(Job job, const std::filesystem::path& input);

}  // namespace ferry::driver
