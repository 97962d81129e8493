#include "compiler/flang/llvm/type_descriptions.h"

#include <llvm/Frontend/Offloading/Utility.h>
#include <llvm/IR/Constants.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "abi/offload.h"
#include "compiler/passes/fortran/type_descriptions.h"

namespace ferry::flang {
namespace {

// Flang calls that of a type T "SCOPE_EXdtXT". Those of its own modules are never extended.
std::vector<llvm::GlobalVariable*> descriptionsIn(llvm::Module& module) {
  std::vector<llvm::GlobalVariable*> descriptions;
  for (llvm::GlobalVariable& variable : module.globals())
    if (variable.getName().contains("EXdtX") && !variable.getName().starts_with("_QM__fortran"))
      descriptions.push_back(&variable);
  return descriptions;
}

// Not only by the tables of other types, whose names have an X too.
bool isUsedByProgram(const llvm::Constant& value) {
  return llvm::any_of(value.users(), [](const llvm::User* user) {
    if (llvm::isa<llvm::GlobalValue>(user)) return !user->getName().contains("EX");
    return llvm::isa<llvm::Instruction>(user) || isUsedByProgram(*llvm::cast<llvm::Constant>(user));
  });
}

std::string holderOf(const llvm::GlobalVariable& description) {
  return (description.getName() + passes::kDescriptionHolderSuffix).str();
}

}  // namespace

void registerTypeDescriptions(llvm::Module& host) {
  std::vector<llvm::GlobalValue*> entries;
  for (llvm::GlobalVariable* description : descriptionsIn(host))
    if (isUsedByProgram(*description))
      entries.push_back(llvm::offloading::emitOffloadingEntry(
          host, llvm::object::OFK_OpenMP, description, holderOf(*description), sizeof(void*),
          abi::OffloadEntry::kIndirect, /*Data=*/0));
  if (!entries.empty()) llvm::appendToUsed(host, entries);
}

void exportTypeDescriptions(llvm::Module& device) {
  auto* pointer = llvm::PointerType::getUnqual(device.getContext());
  for (llvm::GlobalVariable* description : descriptionsIn(device))
    if (!description->isDeclaration())
      device.insertGlobalVariable(new llvm::GlobalVariable(
          pointer, /*isConstant=*/true, llvm::GlobalValue::WeakODRLinkage,
          llvm::ConstantExpr::getPointerCast(description, pointer), holderOf(*description)));
}

}  // namespace ferry::flang
