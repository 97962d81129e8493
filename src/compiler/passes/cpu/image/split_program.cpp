#include "compiler/passes/cpu/image/split_program.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "abi/cpu_runtime.h"
#include "compiler/passes/common/extract_part.h"
#include "compiler/passes/common/host_symbols.h"
#include "compiler/passes/common/optimize.h"
#include "compiler/passes/cpu/image/bind_imports.h"
#include "compiler/passes/cpu/image/system_libraries.h"
#include "compiler/passes/openmp/entry_points.h"

namespace ferry::passes::cpu {
namespace {

constexpr size_t kFewestKernels = 4;
// In instructions. A longer function that several kernels call gets a part of its own.
constexpr unsigned kLongestCopy = 300;

using Functions = llvm::SetVector<llvm::Function*>;

// Whether the program could tell it from a copy. The runtime only calls what it is handed.
bool hasIdentity(const llvm::Value& function) {
  return llvm::any_of(function.uses(), [](const llvm::Use& use) {
    const llvm::User* user = use.getUser();
    if (const auto* call = llvm::dyn_cast<llvm::CallBase>(user))
      return !call->isCallee(&use) && !openmp::isRuntimeCall(*call);
    if (llvm::isa<llvm::GlobalVariable>(user)) return !user->getName().starts_with("ferry.loop");
    return !llvm::isa<llvm::ConstantAggregate>(user) || hasIdentity(*user);
  });
}

// If something is undefined, only the optimised whole can tell whether that is an error.
bool allIsDefined(llvm::Module& module, const Options& options) {
  llvm::StringSet<> entry_points;
  entry_points.insert_range(abi::cpuEntryPoints());
  std::optional<llvm::StringSet<>> supplied;
  return llvm::all_of(module.global_objects(), [&](const llvm::GlobalObject& symbol) {
    if (!symbol.isDeclaration() || symbol.use_empty() || symbol.getName().starts_with("llvm.") ||
        entry_points.contains(symbol.getName()))
      return true;
    if (!supplied) supplied = hostSymbols({.shared_libraries = callableLibraries(options)});
    return supplied->contains(llvm::GlobalValue::dropLLVMManglingEscape(symbol.getName()));
  });
}

bool canBeSplit(llvm::Module& module, Context& context) {
  auto has_labels = [](const llvm::Function& function) {
    return llvm::any_of(function, [](const auto& block) { return block.hasAddressTaken(); });
  };
  return module.alias_empty() && module.ifunc_empty() && module.getModuleInlineAsm().empty() &&
         llvm::none_of(module, has_labels) && allIsDefined(module, context.options());
}

// The functions that get parts. A kernel that may call through a pointer stays with all that it
// could call, where LLVM may yet see which it is.
Functions chooseRoots(const std::vector<llvm::Function*>& kernels) {
  Functions roots;
  llvm::MapVector<llvm::Function*, unsigned> callers;
  llvm::DenseMap<llvm::Function*, bool> identities;
  auto stays = [&](const Symbols::value_type& used) {
    auto* function = llvm::dyn_cast<llvm::Function>(used.first);
    if (!function || function->isDeclaration()) return false;
    if (!identities.contains(function)) identities[function] = hasIdentity(*function);
    return identities[function];
  };
  for (llvm::Function* kernel : kernels) {
    Symbols used = symbolsUsedBy(*kernel, [](llvm::GlobalValue&) { return true; });
    if (llvm::any_of(used, stays)) continue;
    roots.insert(kernel);
    for (llvm::GlobalValue* symbol : llvm::make_first_range(used))
      if (auto* function = llvm::dyn_cast<llvm::Function>(symbol)) callers[function]++;
  }
  for (auto [function, count] : callers)
    if (count > 1 && function->getInstructionCount() > kLongestCopy) roots.insert(function);
  return roots;
}

llvm::Function* jumpToPart(llvm::Function& kernel) {
  llvm::Function* target =
      llvm::Function::Create(kernel.getFunctionType(), llvm::GlobalValue::ExternalLinkage,
                             kKernelOfPart, kernel.getParent());
  target->setVisibility(llvm::GlobalValue::HiddenVisibility);
  markDefinedInPart(*target);
  kernel.deleteBody();
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(kernel.getContext(), "entry", &kernel));
  builder.CreateCall(target, kernel.getArg(0))->setTailCall();
  builder.CreateRetVoid();
  return target;
}

}  // namespace

std::vector<Part> splitProgram(llvm::Module& module, Context& context) {
  std::vector<llvm::Function*> kernels = context.kernelFunctions(module);
  if (kernels.size() < kFewestKernels) return {};
  // The last chance to find the variables that nothing writes.
  runLlvmPasses(module, context, "globalopt,globaldce");
  if (!canBeSplit(module, context)) return {};
  if (module.debug_compile_units().empty() && !context.options().remarks &&
      !context.options().missed_remarks)
    llvm::StripDebugInfo(module);

  Functions roots = chooseRoots(kernels);
  auto is_copied = [&](llvm::GlobalValue& symbol) {
    auto* function = llvm::dyn_cast<llvm::Function>(&symbol);
    return function ? !roots.contains(function) : isCopiedConstant(symbol);
  };
  std::vector<Symbols> contents;
  for (llvm::Function* root : roots) contents.push_back(symbolsUsedBy(*root, is_copied));
  for (const Symbols& symbols : contents)
    for (auto [symbol, copied] : symbols)
      if (!copied) shareWithParts(*symbol);
  shareRuntimeWithParts(module);

  llvm::SmallPtrSet<llvm::Function*, 32> is_kernel(llvm::from_range, kernels);
  std::vector<Part> parts;
  for (auto [root, symbols] : llvm::zip(roots, contents)) {
    Roots named;
    named[root] = is_kernel.contains(root) ? kKernelOfPart.str() : root->getName().str();
    parts.push_back({extractPart(named, symbols), nullptr});
  }
  for (auto [root, part] : llvm::zip(roots, parts)) {
    if (is_kernel.contains(root)) {
      part.kernel = jumpToPart(*root);
    } else {
      root->deleteBody();
      markDefinedInPart(*root);
    }
  }
  return parts;
}

}  // namespace ferry::passes::cpu
