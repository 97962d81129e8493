// ferry-opt runs steps of the device link by name on a file of IR, and prints the result.
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Target/TargetMachine.h>

#include "compiler/codegen/diagnostics.h"
#include "compiler/passes/common/find_kernels.h"
#include "compiler/passes/pipeline.h"
#include "support/text.h"
#include "toolchain/toolchain.h"

namespace ferry::passes {
namespace {

constexpr char kUsage[] =
    "usage: ferry-opt [--offload-arch=ARCH] [-O0] [-fsanitize=offload] (--list | -passes=A,B FILE)";

Pass stepNamed(const std::string& name, const Options& options) {
  for (const Pass& step : allPasses(options))
    if (step.name == name) return step;
  fail(
      "a link for {} with these options has no step '{}'; --list names its steps, and "
      "--offload-arch, -O0 and -fsanitize=offload select others",
      options.arch.name(), name);
}

// A file that names no target gets the architecture's.
std::unique_ptr<llvm::Module> read(const std::string& file, llvm::LLVMContext& llvm_context,
                                   llvm::TargetMachine& machine) {
  llvm::SMDiagnostic problem;
  llvm::ParserCallbacks callbacks([&](llvm::StringRef triple, llvm::StringRef /*layout*/) {
    return triple.empty() ? std::optional(machine.createDataLayout().getStringRepresentation())
                          : std::nullopt;
  });
  std::unique_ptr<llvm::Module> module = llvm::parseIRFile(file, problem, llvm_context, callbacks);
  if (!module)
    failAt({file, static_cast<uint32_t>(std::max(problem.getLineNo(), 0))}, "{}",
           problem.getMessage().str());
  if (module->getTargetTriple().empty()) module->setTargetTriple(machine.getTargetTriple());
  if (module->getTargetTriple().getArch() != machine.getTargetTriple().getArch())
    failAt({file}, "this is IR for {}; name such a device with --offload-arch",
           module->getTargetTriple().str());
  if (llvm::verifyModule(*module, &llvm::errs())) failAt({file}, "this IR is not valid");
  return module;
}

void run(llvm::ArrayRef<char*> words) {
  driver::Toolchain tools = driver::findToolchain();
  Options options{.remarks = true,
                  .missed_remarks = true,
                  .resource_dir = tools.resource_dir,
                  .cuda_dir = tools.cuda_dir,
                  .rocm_bitcode_dir = tools.rocm_bitcode_dir};
  std::string file, names;
  bool list = false;
  for (llvm::StringRef word : words) {
    if (word.consume_front("--offload-arch="))
      options.arch = abi::parseArch(word);
    else if (word.consume_front("-passes="))
      names = word;
    else if (word == "-O0")
      options.opt_level = 0;
    else if (word == "-fsanitize=offload")
      options.sanitize = true;
    else if (word == "--list")
      list = true;
    else if (file.empty() && (word == "-" || !word.starts_with("-")))
      file = word;
    else
      fail("'{}' is not expected here; {}", word.str(), kUsage);
  }
  if (list) {
    for (const Pass& step : allPasses(options)) fmt::print("{}\n", step.name);
    return;
  }
  if (file.empty()) fail("no input file; {}", kUsage);
  Passes steps;
  for (const std::string& name : split(names, ',')) steps.push_back(stepNamed(name, options));

  Context context(options);
  llvm::LLVMContext llvm_context;
  codegen::collectDiagnostics(llvm_context, context);
  std::unique_ptr<llvm::Module> module = read(file, llvm_context, context.machine());
  if (!steps.empty()) {
    findKernels(*module, context);
    runPasses(steps, *module, context);
  }
  llvm::outs() << *module;
  for (const abi::KernelInfo& kernel : context.kernels())
    llvm::outs() << fmt::format("; kernel {}: line {}, {}, {} threads, {} teams{}{}\n", kernel.name,
                                kernel.line, abi::modeName(kernel.mode), kernel.max_threads,
                                kernel.max_teams, kernel.has_inner_loop ? ", an inner loop" : "",
                                kernel.body_line != 0 ? ", runs " + kernel.body_function : "");
}

}  // namespace
}  // namespace ferry::passes

int main(int argc, char** argv) {
  try {
    ferry::passes::run({argv + 1, argv + argc});
    return 0;
  } catch (const ferry::Error& error) {
    ferry::printError(error);
    return 1;
  }
}
