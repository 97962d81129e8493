#include "compiler/passes/cpu/image/extract_part.h"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Regex.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "abi/kernel_name.h"
#include "abi/place.h"
#include "compiler/passes/cpu/image/split_program.h"

namespace ferry::passes::cpu {
namespace {

// Without the file's number, the line, and the numbers that make names unique in the whole program.
std::string steadyName(llvm::StringRef name) {
  static const llvm::Regex kFile("^__omp_offloading_[0-9a-f]+_[0-9a-f]+_");
  static const llvm::Regex kNumber("(_l|\\.)[0-9][0-9_]*");
  std::string steady = kFile.sub("", name);
  while (kNumber.match(steady)) steady = kNumber.sub("", steady);
  return steady;
}

// The runtime reads only the file and the line of a place.
void forgetKernelInPlace(llvm::GlobalVariable& variable) {
  auto* text = llvm::dyn_cast<llvm::ConstantDataArray>(variable.getInitializer());
  if (!text || !text->isCString()) return;
  abi::Place place = abi::parsePlace(text->getAsCString());
  if (!place.function.starts_with(abi::kKernelPrefix)) return;
  place.function = "kernel";
  variable.replaceInitializer(
      llvm::ConstantDataArray::getString(variable.getContext(), place.text()));
}

llvm::GlobalValue* declareLike(llvm::GlobalValue& symbol, llvm::Module& part) {
  if (auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&symbol)) {
    auto* copy = new llvm::GlobalVariable(part, variable->getValueType(), variable->isConstant(),
                                          symbol.getLinkage(), nullptr, "", nullptr,
                                          symbol.getThreadLocalMode(), symbol.getAddressSpace());
    copy->copyAttributesFrom(variable);
    return copy;
  }
  auto& function = llvm::cast<llvm::Function>(symbol);
  llvm::Function* copy =
      llvm::Function::Create(function.getFunctionType(), symbol.getLinkage(), "", part);
  copy->copyAttributesFrom(&function);
  copy->setPersonalityFn(nullptr);
  return copy;
}

// LLVM can fold what is read from a table that is defined elsewhere, if it sees the contents.
void copyDefinition(llvm::GlobalVariable& variable, bool owned, llvm::ValueToValueMapTy& copies) {
  auto& copy = *llvm::cast<llvm::GlobalVariable>(copies[&variable]);
  if (owned) {
    copy.setInitializer(llvm::MapValue(variable.getInitializer(), copies));
    return forgetKernelInPlace(copy);
  }
  if (!variable.isConstant() || !variable.hasDefinitiveInitializer() ||
      variable.getInitializer()->needsRelocation())
    return;
  copy.setInitializer(variable.getInitializer());
  copy.setLinkage(llvm::GlobalValue::AvailableExternallyLinkage);
}

void copyDefinition(llvm::Function& function, llvm::ValueToValueMapTy& copies) {
  auto& copy = *llvm::cast<llvm::Function>(copies[&function]);
  for (auto [parameter, own] : llvm::zip(function.args(), copy.args())) copies[&parameter] = &own;
  llvm::SmallVector<llvm::ReturnInst*> returns;
  llvm::CloneFunctionInto(&copy, &function, copies, llvm::CloneFunctionChangeType::DifferentModule,
                          returns);
}

// The lists of all a file's variables and types stay with the main module.
void leaveOutFileLists(const llvm::Module& module, llvm::ValueToValueMapTy& copies) {
  for (const llvm::DICompileUnit* unit : module.debug_compile_units())
    for (llvm::Metadata* list :
         {unit->getRawGlobalVariables(), unit->getRawImportedEntities(), unit->getRawEnumTypes(),
          unit->getRawRetainedTypes(), unit->getRawMacros()})
      if (list) copies.MD()[list].reset(llvm::MDTuple::get(module.getContext(), {}));
}

// The inliner names blocks and alias scopes after functions.
void forgetLocalNames(llvm::Function& function) {
  auto forget = [](llvm::MDNode* node) {
    unsigned last = node->getNumOperands() - 1;
    if (node->isDistinct() && last != 0 && llvm::isa<llvm::MDString>(node->getOperand(last)))
      node->replaceOperandWith(last, llvm::MDString::get(node->getContext(), ""));
  };
  auto forget_scopes = [&](const llvm::MDNode* scopes) {
    if (!scopes) return;
    for (llvm::Metadata* scope : scopes->operands()) {
      forget(llvm::cast<llvm::MDNode>(scope));
      forget(llvm::cast<llvm::MDNode>(llvm::cast<llvm::MDNode>(scope)->getOperand(1)));
    }
  };
  for (llvm::BasicBlock& block : function) block.setName("");
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    instruction.setName("");
    forget_scopes(instruction.getMetadata(llvm::LLVMContext::MD_alias_scope));
    forget_scopes(instruction.getMetadata(llvm::LLVMContext::MD_noalias));
    if (auto* declaration = llvm::dyn_cast<llvm::NoAliasScopeDeclInst>(&instruction))
      forget_scopes(declaration->getScopeList());
  }
}

}  // namespace

std::string extractPart(llvm::Function& root, const Symbols& symbols, bool is_kernel) {
  const llvm::Module& module = *root.getParent();
  llvm::Module part("device", module.getContext());
  part.setTargetTriple(module.getTargetTriple());
  part.setDataLayout(module.getDataLayout());
  if (const llvm::NamedMDNode* flags = module.getModuleFlagsMetadata())
    for (llvm::MDNode* flag : const_cast<llvm::NamedMDNode*>(flags)->operands())
      part.addModuleFlag(flag);

  llvm::ValueToValueMapTy copies;
  leaveOutFileLists(module, copies);
  for (auto [symbol, owned] : symbols) {
    llvm::GlobalValue* copy = declareLike(*symbol, part);
    copies[symbol] = copy;
    if (!owned || (symbol == &root && !is_kernel)) copy->setName(symbol->getName());
  }
  for (auto [symbol, owned] : symbols) {
    if (auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(symbol))
      copyDefinition(*variable, owned, copies);
    else if (owned)
      copyDefinition(*llvm::cast<llvm::Function>(symbol), copies);
    auto& copy = *llvm::cast<llvm::GlobalValue>(copies[symbol]);
    if (!owned || symbol == &root) continue;
    copy.setName(steadyName(symbol->getName()) + ".copy");
    copy.setVisibility(llvm::GlobalValue::DefaultVisibility);
    copy.setLinkage(llvm::GlobalValue::InternalLinkage);
  }
  auto& own_root = *llvm::cast<llvm::Function>(copies[&root]);
  if (is_kernel) own_root.setName(kKernelOfPart);
  own_root.setVisibility(llvm::GlobalValue::HiddenVisibility);
  for (llvm::Function& function : part) forgetLocalNames(function);
  if (llvm::NamedMDNode* units = part.getNamedMetadata("llvm.dbg.cu");
      units && units->getNumOperands() == 0)
    units->eraseFromParent();

  std::string bitcode;
  llvm::raw_string_ostream stream(bitcode);
  llvm::WriteBitcodeToFile(part, stream);
  return bitcode;
}

}  // namespace ferry::passes::cpu
