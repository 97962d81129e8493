// Takes internalised code, and reports each module variable and common block that it uses but that
// is not `declare target`. The IR stays as it is. Flang says nothing of these, and gives the device
// a copy that never hears of the host's values.
#include "compiler/passes/fortran/undeclared_variables.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instruction.h>
#include <llvm/Support/Regex.h>

#include "compiler/passes/common/offload_info.h"

namespace ferry::passes {
namespace {

constexpr char kModuleVariable[] = "^_QM([a-z0-9_]+)E([a-z][a-z0-9_$]*)$";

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

void markUndeclaredVariables(llvm::Module& module) {
  const llvm::Regex module_variable(kModuleVariable);
  llvm::StringSet<> declared;
  declared.insert_range(declareTargetVariables(module));
  for (llvm::GlobalVariable& variable : module.globals())
    if (!declared.contains(variable.getName()) &&
        (variable.hasAttribute(kCommonBlock) || module_variable.match(variable.getName())))
      variable.addAttribute(kUndeclared);
}

void refuseUndeclaredVariables(llvm::Module& module, Context& context) {
  const llvm::Regex module_variable(kModuleVariable);
  for (const llvm::GlobalVariable& variable : module.globals()) {
    // By now only the variables that the host can reach are still visible.
    const llvm::Instruction* user =
        variable.hasLocalLinkage() && !variable.isConstant() ? anyUser(variable) : nullptr;
    llvm::SmallVector<llvm::StringRef, 3> parts;
    if (user && module_variable.match(variable.getName(), &parts))
      context.error(locationOf(*user),
                    fmt::format("device code uses '{0}' of module '{1}', and would see only its "
                                "initial value; add '!$omp declare target({0})' to the module, and "
                                "'!$omp target update to({0})' after the host changes it",
                                parts[2].str(), parts[1].str()));
    else if (user && variable.hasAttribute(kCommonBlock))
      context.error(locationOf(*user),
                    fmt::format("device code uses the common block /{0}/, and would see only its "
                                "initial value; add '!$omp declare target(/{0}/)' after each "
                                "'common' statement for it",
                                variable.getName().rtrim('_').str()));
  }
}

}  // namespace ferry::passes
