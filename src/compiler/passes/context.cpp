#include "compiler/passes/context.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include <algorithm>
#include <mutex>
#include <span>

#include "compiler/passes/common/source_files.h"

namespace ferry::passes {
namespace {

void registerTargets() {
  llvm::InitializeAllTargetInfos();
  llvm::InitializeAllTargets();
  llvm::InitializeAllTargetMCs();
  llvm::InitializeAllAsmPrinters();
  llvm::InitializeAllAsmParsers();
}

// The oldest PTX that knows the processor, so that the oldest drivers accept it.
std::string ptxFor(llvm::StringRef processor) {
  processor.consume_back("a");
  if (processor == "sm_88" || processor == "sm_110") return "+ptx90";
  if (processor == "sm_103" || processor == "sm_121") return "+ptx88";
  return processor.starts_with("sm_1") ? "+ptx87" : "+ptx80";
}

std::string featuresOf(const abi::Arch& arch) {
  if (arch.isa == abi::Isa::Nvptx) return ptxFor(arch.processor);
  if (arch.xnack == abi::Xnack::Unspecified) return "";
  return arch.xnack == abi::Xnack::On ? "+xnack" : "-xnack";
}

}  // namespace

Context::Context(Options options) : options_(std::move(options)) { retarget(options_.arch); }

Context::~Context() = default;

void Context::retarget(const abi::Arch& arch) {
  static std::once_flag registered;
  std::call_once(registered, registerTargets);
  llvm::Triple triple{std::string(arch.triple(options_.host))};
  std::string problem;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, problem);
  if (!target) fail("this LLVM cannot compile for {}: {}", arch.name(), problem);
  llvm::TargetOptions target_options;
  target_options.UseInitArray = true;
  auto level =
      options_.opt_level == 0 ? llvm::CodeGenOptLevel::None : llvm::CodeGenOptLevel::Aggressive;
  machine_.reset(target->createTargetMachine(triple, arch.processorOn(options_.host),
                                             featuresOf(arch), target_options, llvm::Reloc::PIC_,
                                             std::nullopt, level));
}

abi::KernelInfo& Context::info(const llvm::Function& kernel) {
  auto found = std::ranges::find(kernels_, kernel.getName().str(), &abi::KernelInfo::name);
  if (found == kernels_.end()) internalError(kernel.getName().str() + " is not a kernel");
  return *found;
}

std::vector<llvm::Function*> Context::kernelFunctions(llvm::Module& module) const {
  std::vector<llvm::Function*> functions;
  functions.reserve(kernels_.size());
  for (const abi::KernelInfo& kernel : kernels_) {
    llvm::Function* function = module.getFunction(kernel.name);
    if (!function) internalError("kernel " + kernel.name + " was lost");
    functions.push_back(function);
  }
  return functions;
}

void Context::error(const SourceLocation& where, const std::string& message) {
  errors_.emplace_back(message, where);
}

void Context::throwErrors() {
  if (errors_.empty()) return;
  // As one, so that of several architectures that fail alike only the first is heard from.
  std::string text = errors_.front().what();
  for (const Error& error : std::span(errors_).subspan(1))
    text += fmt::format("\n{}: error: {}", error.where().known() ? error.where().text() : "ferry",
                        error.what());
  throw Error(text, errors_.front().where());
}

void Context::remark(const SourceLocation& where, const std::string& message) const {
  if (options_.remarks)
    sayOnce(where, fmt::format("{}: {} [-Rpass=ferry]", arch().name(), message));
}

void Context::missed(const SourceLocation& where, const std::string& message) const {
  if (options_.missed_remarks)
    sayOnce(where, fmt::format("{}: {} [-Rpass-missed=ferry]", arch().name(), message));
}

// A loop may have many copies by the time that a pass sees it.
void Context::sayOnce(const SourceLocation& where, const std::string& remark) const {
  if (said_.insert(fmt::format("{}:{}:{}: {}", where.file, where.line, where.column, remark))
          .second)
    printDiagnostic("remark", where, remark);
}

SourceLocation locationOf(const llvm::Instruction& instruction) {
  if (const llvm::DILocation* place = instruction.getDebugLoc(); place && place->getLine() != 0)
    return {fileOf(*place->getScope()), place->getLine(), place->getColumn()};
  if (const llvm::DISubprogram* function = instruction.getFunction()->getSubprogram())
    return {fileOf(*function), function->getLine()};
  return {};
}

SourceLocation locationOf(const abi::KernelInfo& kernel) { return {kernel.file, kernel.line}; }

std::string nameOfLine(const llvm::Instruction& instruction) {
  uint32_t line = locationOf(instruction).line;
  return line == 0 ? "a directive" : fmt::format("line {}", line);
}

}  // namespace ferry::passes
