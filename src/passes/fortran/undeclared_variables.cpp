#include "passes/fortran/undeclared_variables.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instruction.h>
#include <llvm/Support/Regex.h>

namespace ferry::passes {
namespace {

const llvm::Instruction* anyUser(const llvm::Value& value) {
  for (const llvm::User* user : value.users()) {
    const auto* instruction = llvm::isa<llvm::ConstantExpr>(user)
                                  ? anyUser(*user)
                                  : llvm::dyn_cast<llvm::Instruction>(user);
    if (instruction) return instruction;
  }
  return nullptr;
}

}  // namespace

void warnOfUndeclaredVariables(llvm::Module& module, Context& context) {
  const llvm::Regex module_variable("^_QM([a-z0-9_]+)E([a-z][a-z0-9_]*)$");
  for (const llvm::GlobalVariable& variable : module.globals()) {
    // By now only the variables that the host can reach are still visible.
    if (!variable.hasLocalLinkage() || variable.isConstant()) continue;
    llvm::SmallVector<llvm::StringRef, 3> parts;
    if (!module_variable.match(variable.getName(), &parts)) continue;
    if (const llvm::Instruction* user = anyUser(variable))
      printDiagnostic(
          "warning", locationOf(*user),
          fmt::format("{0}: device code uses '{1}' of module '{2}', but sees only its initial "
                      "value; add '!$omp declare target({1})' to the module",
                      context.arch().name(), parts[2].str(), parts[1].str()));
  }
}

}  // namespace ferry::passes
