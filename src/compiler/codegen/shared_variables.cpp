#include "compiler/codegen/shared_variables.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include <map>

#include "abi/sharing.h"
#include "compiler/passes/common/offload_info.h"
#include "compiler/passes/fortran/undeclared_variables.h"

namespace ferry::codegen {
namespace {

constexpr unsigned kGlobalSpace = 1;

unsigned globalSpaceOf(const llvm::Module& module) {
  return module.getTargetTriple().isGPU() ? kGlobalSpace : 0;
}

// An address in an initial value. A shared variable's is known only once the image has loaded.
struct LateAddress {
  llvm::GlobalVariable* holder;
  uint64_t offset;
  llvm::Constant* value;
  llvm::StoreInst* store = nullptr;
};

bool mentions(llvm::Constant& value, const Symbols& shared) {
  if (auto* symbol = llvm::dyn_cast<llvm::GlobalValue>(&value)) return shared.contains(symbol);
  return llvm::any_of(value.operand_values(), [&](llvm::Value* part) {
    return llvm::isa<llvm::Constant>(part) && mentions(*llvm::cast<llvm::Constant>(part), shared);
  });
}

void findLateAddresses(const LateAddress& place, const Symbols& shared,
                       std::vector<LateAddress>& found) {
  if (!mentions(*place.value, shared)) return;
  if (!llvm::isa<llvm::ConstantAggregate>(place.value)) return found.push_back(place);
  const llvm::DataLayout& layout = place.holder->getDataLayout();
  auto* structure = llvm::dyn_cast<llvm::StructType>(place.value->getType());
  for (unsigned index = 0; index < place.value->getNumOperands(); index++) {
    llvm::Constant* part = place.value->getAggregateElement(index);
    uint64_t offset = structure ? layout.getStructLayout(structure)->getElementOffset(index)
                                : layout.getTypeAllocSize(part->getType()) * index;
    findLateAddresses({place.holder, place.offset + offset, part}, shared, found);
  }
}

// No kernel can write to a GPU's constant memory.
llvm::GlobalVariable* writable(llvm::GlobalVariable& variable) {
  variable.setConstant(false);
  if (variable.getAddressSpace() <= kGlobalSpace) return &variable;
  auto* moved = new llvm::GlobalVariable(*variable.getParent(), variable.getValueType(), false,
                                         variable.getLinkage(), variable.getInitializer(), "",
                                         nullptr, variable.getThreadLocalMode(), kGlobalSpace);
  moved->setAlignment(variable.getAlign());
  moved->takeName(&variable);
  variable.replaceAllUsesWith(llvm::ConstantExpr::getAddrSpaceCast(moved, variable.getType()));
  variable.eraseFromParent();
  return moved;
}

// Adds a constructor that stores them. The caller says where, after it has redirected the code: an
// initial value belongs in the image's own copy, and not in the one that is in use.
std::vector<LateAddress> storeLateAddresses(llvm::Module& module, const Symbols& shared) {
  std::vector<llvm::GlobalVariable*> holders;
  for (llvm::GlobalValue* symbol : liveSymbols(module))
    if (auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(symbol);
        variable && variable->hasInitializer() && !isBookkeeping(*variable) &&
        mentions(*variable->getInitializer(), shared))
      holders.push_back(variable);
  for (llvm::GlobalVariable*& holder : holders) holder = writable(*holder);
  std::vector<LateAddress> addresses;
  for (llvm::GlobalVariable* holder : holders)
    findLateAddresses({holder, 0, holder->getInitializer()}, shared, addresses);
  if (addresses.empty()) return {};

  llvm::IRBuilder<> builder(module.getContext());
  auto* constructor =
      llvm::Function::Create(llvm::FunctionType::get(builder.getVoidTy(), false),
                             llvm::GlobalValue::InternalLinkage, "ferry.store_addresses", module);
  builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", constructor));
  for (LateAddress& address : addresses)
    address.store = builder.CreateAlignedStore(
        address.value, llvm::PoisonValue::get(address.holder->getType()),
        llvm::commonAlignment(address.holder->getAlign().valueOrOne(), address.offset));
  builder.CreateRetVoid();
  llvm::appendToGlobalCtors(module, constructor, /*Priority=*/0);
  return addresses;
}

llvm::GlobalVariable& pointerCalled(const std::string& name, llvm::Module& module) {
  if (llvm::GlobalVariable* known = module.getNamedGlobal(name)) return *known;
  auto* type = llvm::PointerType::get(module.getContext(), globalSpaceOf(module));
  auto* pointer = new llvm::GlobalVariable(
      module, type, false, llvm::GlobalValue::ExternalLinkage, llvm::ConstantPointerNull::get(type),
      name, nullptr, llvm::GlobalValue::NotThreadLocal, globalSpaceOf(module), true);
  exportVariable(*pointer);
  return *pointer;
}

// It tells the optimiser all that it knew of the variable's own address.
llvm::Value* loadAddress(const llvm::GlobalVariable& variable, llvm::GlobalVariable& pointer,
                         llvm::Function& function) {
  llvm::IRBuilder<> builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  llvm::LoadInst* load = builder.CreateLoad(pointer.getValueType(), &pointer);
  auto note = [&](unsigned kind, uint64_t number) {
    load->setMetadata(kind, llvm::MDNode::get(builder.getContext(), llvm::ConstantAsMetadata::get(
                                                                        builder.getInt64(number))));
  };
  note(llvm::LLVMContext::MD_align, variable.getAlign().valueOrOne().value());
  note(llvm::LLVMContext::MD_dereferenceable,
       variable.getDataLayout().getTypeAllocSize(variable.getValueType()));
  load->setMetadata(llvm::LLVMContext::MD_invariant_load,
                    llvm::MDNode::get(builder.getContext(), {}));
  return builder.CreateAddrSpaceCast(load, variable.getType());
}

void redirect(llvm::GlobalVariable& variable, const std::string& pointer) {
  llvm::convertUsersOfConstantsToInstructions({&variable});
  std::map<llvm::Function*, llvm::Value*> addresses;
  for (llvm::Use& use : llvm::make_early_inc_range(variable.uses())) {
    auto* user = llvm::dyn_cast<llvm::Instruction>(use.getUser());
    if (!user) continue;
    llvm::Function& function = *user->getFunction();
    llvm::Value*& address = addresses[&function];
    if (!address)
      address = loadAddress(variable, pointerCalled(pointer, *variable.getParent()), function);
    use.set(address);
  }
}

SharedVariable describe(const llvm::GlobalVariable& variable) {
  if (!variable.hasAttribute(kLentBy))
    return {.name = variable.getName().str(), .is_tentative = variable.hasCommonLinkage()};
  SharedVariable borrowed{.name = variable.getAttribute(kLentAs).getValueAsString().str()};
  variable.getAttribute(kLentBy).getValueAsString().getAsInteger(16, borrowed.lender);
  return borrowed;
}

}  // namespace

Symbols reachableFrom(llvm::ArrayRef<llvm::GlobalValue*> roots,
                      llvm::function_ref<bool(const llvm::GlobalValue&)> is_leaf) {
  llvm::SetVector<llvm::Constant*> found;
  auto add = [&](llvm::Value* value) {
    if (auto* constant = llvm::dyn_cast_or_null<llvm::Constant>(value)) found.insert(constant);
  };
  llvm::for_each(roots, add);
  Symbols symbols;
  for (size_t next = 0; next < found.size(); next++) {
    auto* symbol = llvm::dyn_cast<llvm::GlobalValue>(found[next]);
    if (symbol) symbols.insert(symbol);
    if (symbol && is_leaf(*symbol)) continue;
    llvm::for_each(found[next]->operand_values(), add);
    if (auto* function = llvm::dyn_cast_or_null<llvm::Function>(symbol))
      for (llvm::Instruction& instruction : llvm::instructions(*function))
        llvm::for_each(instruction.operand_values(), add);
  }
  return symbols;
}

Symbols liveSymbols(llvm::Module& module) {
  std::vector<llvm::GlobalValue*> roots;
  for (llvm::GlobalValue& symbol : module.global_values())
    if (isBookkeeping(symbol) && !symbol.hasLocalLinkage()) roots.push_back(&symbol);
  for (const std::string& name : passes::declareTargetVariables(module))
    if (llvm::GlobalValue* variable = module.getNamedValue(name);
        variable && !variable->isDeclaration())
      roots.push_back(variable);
  for (const std::string& name : passes::indirectFunctionHolders(module))
    roots.push_back(module.getNamedValue(name));
  return reachableFrom(roots, [](const llvm::GlobalValue&) { return false; });
}

bool isBookkeeping(const llvm::GlobalValue& symbol) {
  llvm::StringRef name = symbol.getName();
  for (llvm::StringRef prefix :
       {"llvm.", "__omp_", "_openmp_", "__openmp_", "__oclc_", "__ferry_", ".offloading."})
    if (name.starts_with(prefix)) return true;
  return name.contains("gomp_critical_user_");
}

bool holdsState(const llvm::GlobalValue& symbol) {
  const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&symbol);
  return variable && !variable->isDeclarationForLinker() && !variable->isConstant() &&
         !variable->isThreadLocal() && variable->getAddressSpace() <= kGlobalSpace &&
         !isBookkeeping(*variable) && !variable->hasAttribute(passes::kUndeclared);
}

void exportVariable(llvm::GlobalVariable& variable) {
  if (variable.hasLocalLinkage()) variable.setLinkage(llvm::GlobalValue::WeakAnyLinkage);
  variable.setUnnamedAddr(llvm::GlobalValue::UnnamedAddr::None);
  passes::listVariable(*variable.getParent(), variable.getName());
}

std::vector<SharedVariable> pointToSharedVariables(
    llvm::Module& module, llvm::function_ref<bool(const llvm::GlobalVariable&)> may_have_twin) {
  Symbols shared;
  for (llvm::GlobalVariable& variable : module.globals())
    if (variable.hasAttribute(kLentBy) || (holdsState(variable) && may_have_twin(variable)))
      shared.insert(&variable);
  if (shared.empty()) return {};

  std::vector<LateAddress> late = storeLateAddresses(module, shared);
  std::vector<SharedVariable> described;
  for (llvm::GlobalValue* symbol : shared) {
    auto& variable = llvm::cast<llvm::GlobalVariable>(*symbol);
    const SharedVariable& what = described.emplace_back(describe(variable));
    redirect(variable, abi::pointerToShared(what.name, what.lender));
    if (what.lender == 0) {
      exportVariable(variable);
      continue;
    }
    llvm::removeFromUsedLists(module, [&](llvm::Constant* used) { return used == &variable; });
    variable.replaceAllUsesWith(llvm::Constant::getNullValue(variable.getType()));
    variable.eraseFromParent();
  }
  for (const LateAddress& address : late) {
    llvm::IRBuilder<> builder(address.store);
    address.store->setOperand(
        llvm::StoreInst::getPointerOperandIndex(),
        builder.CreatePtrAdd(address.holder, builder.getInt64(address.offset)));
  }
  return described;
}

}  // namespace ferry::codegen
