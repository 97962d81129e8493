#include "passes/fortran/link_fortran_runtime.h"

#include <llvm/IR/Instructions.h>

#include <algorithm>
#include <map>

#include "passes/common/link_bitcode.h"
#include "passes/fortran/runtime_features.h"

namespace ferry::passes {
namespace {

constexpr std::string_view kPrefix = "_FortranA";

bool isMissingRoutine(const llvm::Function& function) {
  return function.isDeclaration() && !function.use_empty() &&
         function.getName().starts_with(kPrefix);
}

std::string_view libraryFor(const abi::Arch& arch) {
  if (arch.isa == abi::Isa::X86) return "fortranrt-x86.bc";
  return arch.isa == abi::Isa::Nvptx ? "fortranrt-nvptx.bc" : "fortranrt-amdgcn.bc";
}

// One statement makes many calls. The first of them says best what the statement is.
void reportMissing(const llvm::Module& module, Context& context) {
  std::map<std::pair<std::string, uint32_t>, std::pair<SourceLocation, std::string>> statements;
  for (const llvm::Function& function : module)
    for (const llvm::BasicBlock& block : function)
      for (const llvm::Instruction& instruction : block) {
        const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
        const llvm::Function* callee = call ? call->getCalledFunction() : nullptr;
        if (!callee || !isMissingRoutine(*callee)) continue;
        SourceLocation where = locationOf(instruction);
        statements.try_emplace({where.file, where.line}, where,
                               featureOf(callee->getName().substr(kPrefix.size())));
      }
  for (const auto& [where, feature] : llvm::make_second_range(statements))
    context.error(where, fmt::format("{} is not available in device code; do it on the host, "
                                     "outside the target region",
                                     feature));
}

}  // namespace

void linkFortranRuntime(llvm::Module& module, Context& context) {
  if (std::ranges::none_of(module, isMissingRoutine)) return;
  linkPortableBitcode(module, context.options().resource_dir / libraryFor(context.arch()));
  reportMissing(module, context);
}

}  // namespace ferry::passes
