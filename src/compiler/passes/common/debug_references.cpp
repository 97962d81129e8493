// Takes Clang's debug information for a GPU, which calls each mapped variable a pointer, and
// describes those variables as references. A debugger would otherwise show an address for `sum`,
// and the wrong memory for `v[3]`.
#include "compiler/passes/common/debug_references.h"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>

namespace ferry::passes {
namespace {

// The type that `type` is derived from, if it is derived in that way.
llvm::DIType* beneath(llvm::DIType* type, llvm::dwarf::Tag tag) {
  auto* derived = llvm::dyn_cast_or_null<llvm::DIDerivedType>(type);
  return derived && derived->getTag() == tag ? derived->getBaseType() : nullptr;
}

// Clang's own pointers are the only restrict ones here: a user's loses the word when it is
// captured.
void repair(llvm::DILocalVariable& variable, llvm::DIBuilder& builder) {
  constexpr unsigned kTypeOperand = 3, kPointerBits = 64;
  llvm::DIType* mapped = beneath(beneath(variable.getType(), llvm::dwarf::DW_TAG_restrict_type),
                                 llvm::dwarf::DW_TAG_pointer_type);
  if (!variable.isParameter() || !mapped) return;
  variable.replaceOperandWith(
      kTypeOperand,
      builder.createReferenceType(llvm::dwarf::DW_TAG_reference_type, mapped, kPointerBits));
}

}  // namespace

void describeMappedAsReferences(llvm::Module& module, Context& /*context*/) {
  llvm::DIBuilder builder(module);
  for (llvm::Function& function : module) {
    if (!function.getName().contains("_debug__")) continue;
    for (llvm::Instruction& instruction : llvm::instructions(function))
      for (llvm::DbgVariableRecord& record : llvm::filterDbgVars(instruction.getDbgRecordRange()))
        repair(*record.getVariable(), builder);
  }
}

}  // namespace ferry::passes
