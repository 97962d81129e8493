// Takes code that calls Flang's _FortranA* routines, and adds their definitions from
// src/device/fortran, since Flang's own library is built only for the host. A statement that needs
// a routine which devices do not have is reported at its line.
#include "compiler/passes/fortran/link_fortran_runtime.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>

#include <algorithm>
#include <map>

#include "compiler/passes/common/link_bitcode.h"
#include "compiler/passes/common/runtime_calls.h"
#include "compiler/passes/fortran/runtime_features.h"

namespace ferry::passes {
namespace {

constexpr std::string_view kPrefix = "_FortranA";

bool isMissingRoutine(const llvm::Function& function) {
  return function.isDeclaration() && !function.use_empty() &&
         function.getName().starts_with(kPrefix);
}

std::filesystem::path libraryFor(const Options& options) {
  if (!options.arch.isGpu()) return options.hostResource("fortranrt-cpu.bc");
  return options.resource_dir /
         (options.arch.isa == abi::Isa::Nvptx ? "fortranrt-nvptx.bc" : "fortranrt-amdgcn.bc");
}

// The description of a type names all its procedures, of which a device has only some.
void forgetHostProcedures(llvm::Module& module) {
  for (llvm::Function& function : module)
    if (function.isDeclaration() && function.getName().starts_with("_Q") &&
        llvm::none_of(function.users(), llvm::IsaPred<llvm::Instruction>))
      function.replaceAllUsesWith(llvm::Constant::getNullValue(function.getType()));
}

// Flang calls the table of such procedures of a type T "SCOPE_EXsXT".
void sayIfTypesHaveProcedures(llvm::Module& module) {
  llvm::Function* question = module.getFunction("__ferry_has_special_procedures");
  if (!question) return;
  bool any = llvm::any_of(module.globals(), [](const llvm::GlobalVariable& variable) {
    return variable.getName().contains("EXsX");
  });
  for (llvm::User* call : llvm::make_early_inc_range(question->users()))
    replaceAndErase(*llvm::cast<llvm::Instruction>(call),
                    llvm::ConstantInt::get(call->getType(), any));
}

// One statement makes many calls. The first of them says best what the statement is.
void reportMissing(llvm::Module& module, Context& context) {
  std::map<std::pair<std::string, uint32_t>, std::pair<SourceLocation, std::string>> statements;
  for (llvm::Function& function : module)
    for (llvm::CallInst* call : callsIn(function, kPrefix)) {
      SourceLocation where = locationOf(*call);
      statements.try_emplace({where.file, where.line}, where,
                             featureOf(externalCallee(*call).substr(kPrefix.size())));
    }
  for (const auto& [where, feature] : llvm::make_second_range(statements))
    context.error(where, fmt::format("{} is not available in device code; do it on the host, "
                                     "outside the target region",
                                     feature));
}

// The library is built with no unrolling. But a loop over a short array of constant size must be
// unrolled, for that array to stay in registers.
void allowFullUnrolling(llvm::Function& function) {
  llvm::DominatorTree dominators(function);
  llvm::LoopInfo loops(dominators);
  llvm::LLVMContext& context = function.getContext();
  llvm::MDNode* never_blindly =
      llvm::MDNode::get(context, llvm::MDString::get(context, "llvm.loop.unroll.runtime.disable"));
  for (llvm::Loop* loop : loops.getLoopsInPreorder())
    loop->setLoopID(llvm::makePostTransformationMetadata(context, loop->getLoopID(),
                                                         {"llvm.loop.unroll."}, {never_blindly}));
}

}  // namespace

void linkFortranRuntime(llvm::Module& module, Context& context) {
  forgetHostProcedures(module);
  if (std::ranges::none_of(module, isMissingRoutine)) return;
  llvm::DenseSet<llvm::Function*> programs;
  for (llvm::Function& function : module)
    if (!function.isDeclaration()) programs.insert(&function);
  linkPortableBitcode(module, libraryFor(context.options()));
  for (llvm::Function& function : module)
    if (!function.isDeclaration() && !programs.contains(&function)) allowFullUnrolling(function);
  sayIfTypesHaveProcedures(module);
  reportMissing(module, context);
}

}  // namespace ferry::passes
