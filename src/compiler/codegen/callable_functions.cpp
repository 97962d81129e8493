#include "compiler/codegen/callable_functions.h"

#include <llvm/IR/InstIterator.h>

#include "compiler/passes/common/call_graph.h"
#include "compiler/passes/common/editing.h"
#include "compiler/passes/gpu/libraries/number_functions.h"

namespace ferry::codegen {
namespace {

// An attribute of a function: what its number is made from, where its name would not do.
constexpr llvm::StringLiteral kOrigin = "ferry-origin";

// The front ends' helpers, such as a task's destructor, stay in the kernel that names them.
bool isUsersFunction(const llvm::GlobalValue& symbol) {
  return llvm::isa<llvm::Function>(symbol) && !isBookkeeping(symbol) &&
         !passes::startsWithAny(symbol.getName(), {".", "_GLOBAL__", "__cxx_global"});
}

// The functions whose addresses these store or start out with.
Symbols addressesTakenBy(const Symbols& symbols) {
  llvm::SetVector<llvm::Constant*> named;
  for (llvm::GlobalValue* symbol : symbols) {
    if (auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(symbol)) {
      if (variable->hasInitializer() && !variable->getName().starts_with("llvm."))
        named.insert(variable->getInitializer());
    } else if (auto* function = llvm::dyn_cast<llvm::Function>(symbol)) {
      for (llvm::Instruction& instruction : llvm::instructions(*function))
        for (llvm::Use& use : instruction.operands())
          if (llvm::isa<llvm::Constant>(use) && !passes::isCallEdge(use))
            named.insert(llvm::cast<llvm::Constant>(use));
    }
  }
  Symbols taken;
  for (size_t next = 0; next < named.size(); next++) {
    if (auto* symbol = llvm::dyn_cast<llvm::GlobalValue>(named[next])) {
      if (llvm::GlobalObject* object = symbol->getAliaseeObject(); isUsersFunction(*object))
        taken.insert(object);
      continue;
    }
    for (llvm::Value* part : named[next]->operand_values())
      if (auto* constant = llvm::dyn_cast<llvm::Constant>(part)) named.insert(constant);
  }
  return taken;
}

}  // namespace

bool callsThroughPointer(const llvm::GlobalValue* symbol) {
  const auto* function = llvm::dyn_cast<llvm::Function>(symbol);
  return function && llvm::any_of(llvm::instructions(*function), [](const auto& instruction) {
           const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
           return call && call->isIndirectCall();
         });
}

void offerCallable(llvm::Module& library, const Symbols& lent) {
  Symbols takers = liveSymbols(library);
  takers.set_union(lent);
  Symbols taken = addressesTakenBy(takers);
  if (taken.empty()) return;
  std::vector<llvm::Constant*> functions(taken.begin(), taken.end());
  // In whatever order the kernels name them, it is the same code.
  llvm::sort(functions, [](auto* one, auto* other) { return one->getName() < other->getName(); });
  auto* type = llvm::ArrayType::get(functions.front()->getType(), functions.size());
  library.getOrInsertGlobal(kCallable, type)
      ->setInitializer(llvm::ConstantArray::get(type, functions));
  library.getNamedGlobal(kCallable)->setConstant(true);
}

Symbols neededSymbols(llvm::Module& module) {
  Symbols needed = liveSymbols(module);
  if (llvm::none_of(needed, callsThroughPointer)) return needed;
  std::vector<llvm::GlobalValue*> offers;
  for (llvm::GlobalVariable& variable : module.globals())
    if (variable.getName().starts_with(kCallable)) offers.push_back(&variable);
  needed.set_union(reachableFrom(offers, [](const llvm::GlobalValue&) { return false; }));
  return needed;
}

void markOrigin(llvm::Module& code, uint64_t origin) {
  for (llvm::Function& function : code)
    if (!function.isDeclaration() && !function.isWeakForLinker())
      function.addFnAttr(kOrigin, fmt::format("{} {:x}", function.getName().str(), origin));
}

void numberCallable(llvm::Module& module) {
  Symbols needed = neededSymbols(module);
  std::map<uint64_t, llvm::Function*> numbered;
  for (llvm::GlobalValue* symbol : addressesTakenBy(needed)) {
    auto* function = llvm::cast<llvm::Function>(symbol);
    if (function->isDeclaration()) continue;
    numbered[passes::functionNumber(function->hasFnAttribute(kOrigin)
                                        ? function->getFnAttribute(kOrigin).getValueAsString()
                                        : function->getName())] = function;
  }
  if (!numbered.empty() || llvm::any_of(needed, callsThroughPointer))
    passes::listNumberedFunctions(module, numbered);
}

}  // namespace ferry::codegen
