#include "compiler/passes/common/extract_part.h"

#include <fmt/core.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Regex.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "abi/kernel_name.h"
#include "abi/place.h"
namespace ferry::passes {
namespace {

// The passes for GPUs tell a front end's functions by how their names start and end.
std::string renumbered(llvm::StringRef name, unsigned number) {
  static const llvm::Regex kFile("^(__omp_offloading_)[0-9a-f]+_[0-9a-f]+_");
  static const llvm::Regex kNumber("(_l|\\.)[0-9]+");
  return kNumber.sub(fmt::format("\\g<1>{}", number), kFile.sub("\\1", name));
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

Symbols symbolsUsedBy(llvm::Function& root, llvm::function_ref<bool(llvm::GlobalValue&)> enter) {
  Symbols symbols;
  llvm::SetVector<llvm::Constant*> reached;
  reached.insert(&root);
  auto reach = [&](llvm::User& user) {
    for (llvm::Value* operand : user.operand_values())
      if (auto* constant = llvm::dyn_cast_or_null<llvm::Constant>(operand))
        reached.insert(constant);
  };
  for (size_t index = 0; index < reached.size(); index++) {
    llvm::Constant& constant = *reached[index];
    if (auto* symbol = llvm::dyn_cast<llvm::GlobalValue>(&constant)) {
      symbols[symbol] = !symbol->isDeclaration() && (symbol == &root || enter(*symbol));
      if (!symbols[symbol]) continue;
    }
    reach(constant);
    if (auto* function = llvm::dyn_cast<llvm::Function>(&constant))
      for (llvm::Instruction& instruction : llvm::instructions(*function)) reach(instruction);
  }
  return symbols;
}

bool isCopiedConstant(const llvm::GlobalValue& symbol) {
  const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&symbol);
  return variable && variable->isConstant() && variable->hasLocalLinkage() &&
         variable->hasGlobalUnnamedAddr();
}

// The suffix keeps a static function or variable from standing in for a library's.
void shareWithParts(llvm::GlobalValue& symbol) {
  if (!symbol.hasLocalLinkage()) return;
  symbol.setName(symbol.getName() + ".shared");
  symbol.setLinkage(llvm::GlobalValue::ExternalLinkage);
  symbol.setVisibility(llvm::GlobalValue::HiddenVisibility);
}

std::string steadyName(llvm::StringRef name) {
  static const llvm::Regex kFile("^__omp_offloading_[0-9a-f]+_[0-9a-f]+_");
  static const llvm::Regex kNumber("(_l|\\.)[0-9][0-9_]*");
  std::string steady = kFile.sub("", name);
  while (kNumber.match(steady)) steady = kNumber.sub("", steady);
  return steady;
}

std::string extractPart(const Roots& roots, const Symbols& symbols) {
  const llvm::Module& module = *roots.front().first->getParent();
  llvm::Module part("device", module.getContext());
  part.setTargetTriple(module.getTargetTriple());
  part.setDataLayout(module.getDataLayout());
  if (const llvm::NamedMDNode* flags = module.getModuleFlagsMetadata())
    for (llvm::MDNode* flag : const_cast<llvm::NamedMDNode*>(flags)->operands())
      part.addModuleFlag(flag);

  unsigned numbered = 0;
  llvm::ValueToValueMapTy copies;
  leaveOutFileLists(module, copies);
  for (auto [symbol, owned] : symbols) {
    llvm::GlobalValue* copy = declareLike(*symbol, part);
    copies[symbol] = copy;
    if (!owned) copy->setName(symbol->getName());
  }
  for (auto [symbol, owned] : symbols) {
    if (auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(symbol))
      copyDefinition(*variable, owned, copies);
    else if (owned)
      copyDefinition(*llvm::cast<llvm::Function>(symbol), copies);
    auto& copy = *llvm::cast<llvm::GlobalValue>(copies[symbol]);
    if (!owned || roots.contains(symbol)) continue;
    copy.setName(module.getTargetTriple().isGPU() ? renumbered(symbol->getName(), ++numbered)
                                                  : steadyName(symbol->getName()) + ".copy");
    copy.setVisibility(llvm::GlobalValue::DefaultVisibility);
    copy.setLinkage(llvm::GlobalValue::InternalLinkage);
  }
  for (const auto& [root, name] : roots) {
    auto& copy = *llvm::cast<llvm::Function>(copies[root]);
    copy.setName(name);
    if (!copy.hasKernelCallingConv()) copy.setVisibility(llvm::GlobalValue::HiddenVisibility);
  }
  for (llvm::Function& function : part) forgetLocalNames(function);
  if (llvm::NamedMDNode* units = part.getNamedMetadata("llvm.dbg.cu");
      units && units->getNumOperands() == 0)
    units->eraseFromParent();

  std::string bitcode;
  llvm::raw_string_ostream stream(bitcode);
  llvm::WriteBitcodeToFile(part, stream);
  return bitcode;
}

}  // namespace ferry::passes
