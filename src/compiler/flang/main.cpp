// ferry-flang: Flang's front end, with Ferry's steps between its phases.
//
//   source --parse--> tree --tree/--> --semantics--> --lower--> HLFIR --fir/--> --translate-->
//   LLVM IR --llvm/--> bitcode
//
// The source is parsed once. From the lowering on, the steps run for the host, and again for the
// devices. LLVM's optimisations are left for later.
#include <llvm/IR/Module.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/InitLLVM.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <algorithm>
#include <cstdlib>
#include <span>

#include "abi/arch.h"
#include "compiler/flang/arguments.h"
#include "compiler/flang/fir/lowered_source.h"
#include "compiler/flang/llvm/bitcode_file.h"
#include "compiler/flang/llvm/device_output.h"
#include "compiler/flang/llvm/repairs.h"
#include "compiler/flang/tree/rewrites.h"

namespace ferry::flang {
namespace {

namespace fs = std::filesystem;

struct DeviceOutput {
  abi::Arch arch;
  fs::path file;
};

struct Request {
  std::vector<const char*> flang_flags;
  fs::path resource_dir;
  fs::path host_output;
  ModuleSearch modules;
  std::vector<DeviceOutput> devices;
  bool is_checked = false;
};

Request parseArguments(std::span<char*> words) {
  Request request{.resource_dir = fs::path(words[0]).parent_path()};
  for (size_t i = 1; i < words.size(); i++) {
    std::string_view word = words[i];
    if (word.starts_with(kDeviceFlag)) {
      word.remove_prefix(kDeviceFlag.size());
      size_t equals = word.find('=');
      request.devices.push_back({abi::parseArch(word.substr(0, equals)), word.substr(equals + 1)});
    } else if (word.starts_with(kMissingModuleFlag)) {
      request.modules.missing.emplace_back(word.substr(kMissingModuleFlag.size()));
    } else if (word == kCheckedFlag) {
      request.is_checked = true;
    } else if (word != "-fc1") {
      std::string_view before = words[i - 1];
      if (before == "-o") request.host_output = word;
      if (before == "-I" || before == "-module-dir") request.modules.folders.emplace_back(word);
      request.flang_flags.push_back(words[i]);
    }
  }
  return request;
}

// The cpu device gets one module, and every GPU's is derived from another. Returns whether they may
// print or stop.
bool compileDevices(FrontEnd& flang, Facts& facts, const Request& request) {
  LoweredSource device(flang, facts, Side::Device, request.is_checked, request.modules.folders,
                       request.host_output);
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> for_cpu, for_gpus;
  bool calls_runtime = false;
  for (const auto& [arch, file] : request.devices) {
    std::unique_ptr<llvm::Module>& shared = arch.isGpu() ? for_gpus : for_cpu;
    if (!shared) shared = device.translate(context, arch.isGpu());
    std::unique_ptr<llvm::Module> module = llvm::CloneModule(*shared);
    repairDevice(*module, arch, facts);
    calls_runtime |= callsFortranRuntime(*module);
    writeBitcode(*module, file);
  }
  return calls_runtime;
}

void compile(FrontEnd& flang, const Request& request) {
  Facts facts = parseAndRewrite(flang, request.modules);
  flang.analyse();
  if (flang.options().only_checks) return;

  llvm::LLVMContext context;
  LoweredSource lowered(flang, facts, Side::Host, request.is_checked, request.modules.folders);
  // A module with no directive still has constants and types that another file's kernels may use.
  bool needs_devices = request.is_checked || facts.has_device_directive || facts.has_module ||
                       lowered.hasTargetRegion();
  std::unique_ptr<llvm::Module> host = lowered.translate(context, /*for_gpu=*/false);
  repairHost(*host, facts);
  // The devices number their kernels as this file does.
  writeBitcode(*host, request.host_output);
  if (!needs_devices || !compileDevices(flang, facts, request)) return;
  supportDeviceOutput(*host, request.resource_dir);
  writeBitcode(*host, request.host_output);
}

}  // namespace
}  // namespace ferry::flang

int main(int argc, char** argv) {
  using namespace ferry::flang;
  llvm::InitLLVM crash_reports(argc, argv);
  try {
    llvm::BumpPtrAllocator storage;
    llvm::SmallVector<const char*> words(argv, argv + argc);
    llvm::cantFail(llvm::cl::ExpansionContext(storage, llvm::cl::TokenizeGNUCommandLine)
                       .expandResponseFiles(words));
    Request request = parseArguments({const_cast<char**>(words.data()), words.size()});
    FrontEnd::run(request.flang_flags, [&](FrontEnd& flang) { compile(flang, request); });
    return EXIT_SUCCESS;
  } catch (const WantsModule& wanted) {
    return kWantsModuleStatus + wanted.index;
  } catch (const FlangFailed&) {
    return EXIT_FAILURE;
  } catch (const ferry::Error& error) {
    ferry::printError(error);
    return EXIT_FAILURE;
  }
}
