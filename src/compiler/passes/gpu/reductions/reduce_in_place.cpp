// The input has calls that mark an array of a C or C++ reduction, whose length is known only at run
// time. It has no private copies, so the code behind a mark reads and writes the original. In the
// output each update acts as if it had a fresh copy to itself, which it then merges:
//
//   a[k] = a[k] + x      atomic a[k] += (0 + x)
//
// An operator such as `max` may see a value twice, so there the reads stay, and spare most writes.
#include "compiler/passes/gpu/reductions/reduce_in_place.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>

#include "abi/reduced_array.h"
#include "compiler/passes/common/optimize.h"
#include "compiler/passes/gpu/flatten.h"

namespace ferry::passes {
namespace {

using abi::ArrayOperation;
constexpr auto kRelaxed = llvm::AtomicOrdering::Monotonic;

struct Accesses {
  std::vector<llvm::LoadInst*> loads;
  std::vector<llvm::StoreInst*> stores;
  std::vector<llvm::Instruction*> escapes;
};

Accesses accessesBehind(llvm::ArrayRef<llvm::CallInst*> marks) {
  Accesses found;
  llvm::SetVector<llvm::Value*> pointers(marks.begin(), marks.end());
  for (size_t next = 0; next < pointers.size(); next++) {
    for (llvm::User* user : pointers[next]->users()) {
      auto* instruction = llvm::cast<llvm::Instruction>(user);
      auto* store = llvm::dyn_cast<llvm::StoreInst>(user);
      if (llvm::isa<llvm::GetElementPtrInst, llvm::AddrSpaceCastInst, llvm::PHINode,
                    llvm::SelectInst>(user))
        pointers.insert(user);
      else if (instruction->isAtomic() || llvm::isa<llvm::ICmpInst>(user))
        continue;
      else if (auto* load = llvm::dyn_cast<llvm::LoadInst>(user))
        found.loads.push_back(load);
      else if (store && store->getValueOperand() != pointers[next])
        found.stores.push_back(store);
      else
        found.escapes.push_back(instruction);
    }
  }
  return found;
}

// The calls that get the array's address, as an argument or inside one such as a lambda.
llvm::SetVector<llvm::CallInst*> receivers(llvm::Function& function) {
  llvm::SetVector<llvm::CallInst*> calls;
  llvm::SmallPtrSet<llvm::Value*, 4> holders;
  for (llvm::Instruction* escape : accessesBehind(callsIn(function, abi::kReducedArray)).escapes) {
    if (auto* call = llvm::dyn_cast<llvm::CallInst>(escape)) calls.insert(call);
    if (auto* store = llvm::dyn_cast<llvm::StoreInst>(escape))
      holders.insert(objectOf(store->getPointerOperand()));
  }
  for (llvm::CallInst* call : instructionsIn<llvm::CallInst>(function))
    if (llvm::any_of(call->args(), [&](llvm::Value* argument) {
          return argument->getType()->isPointerTy() && holders.contains(objectOf(argument));
        }))
      calls.insert(call);
  return calls;
}

void exposeAccesses(llvm::Function& function, Context& context) {
  constexpr int kDeepestCall = 12;
  for (int depth = 0; depth < kDeepestCall; depth++) {
    runRequiredPasses(function, context, "sroa,early-cse,sroa");
    if (llvm::count_if(receivers(function), [](llvm::CallInst* call) {
          return externalCallee(*call).empty() && inlineCall(*call);
        }) == 0)
      return;
  }
}

// The one store that the loaded value goes to, in the same round of any loop; otherwise null.
llvm::StoreInst* destinationOf(llvm::LoadInst& load, const llvm::LoopInfo& loops) {
  llvm::StoreInst* destination = nullptr;
  llvm::SetVector<llvm::Value*> values;
  values.insert(&load);
  for (size_t next = 0; next < values.size(); next++) {
    for (llvm::User* user : values[next]->users()) {
      auto* store = llvm::dyn_cast<llvm::StoreInst>(user);
      if (store && (!destination || destination == store))
        destination = store;
      else if (user->getType()->isVoidTy() || llvm::isa<llvm::CmpInst>(user))
        return nullptr;
      else
        values.insert(user);
    }
  }
  bool together = destination &&
                  loops.getLoopFor(destination->getParent()) == loops.getLoopFor(load.getParent());
  return together ? destination : nullptr;
}

struct Reduction {
  ArrayOperation operation;
  bool is_unsigned;

  bool countsEachValue() const {
    using enum ArrayOperation;
    return operation == Add || operation == Multiply || operation == Xor;
  }

  llvm::Constant* identity(llvm::Type* type) const {
    bool is_product = operation == ArrayOperation::Multiply;
    if (type->isFloatingPointTy()) return llvm::ConstantFP::get(type, is_product ? 1.0 : -0.0);
    return llvm::ConstantInt::get(type, is_product);
  }

  std::optional<llvm::AtomicRMWInst::BinOp> instruction(bool is_real) const {
    using Op = llvm::AtomicRMWInst;
    switch (operation) {
      case ArrayOperation::Add: return is_real ? Op::FAdd : Op::Add;
      case ArrayOperation::And: return Op::And;
      case ArrayOperation::Or: return Op::Or;
      case ArrayOperation::Xor: return Op::Xor;
      case ArrayOperation::Min: return is_real ? Op::FMin : is_unsigned ? Op::UMin : Op::Min;
      case ArrayOperation::Max: return is_real ? Op::FMax : is_unsigned ? Op::UMax : Op::Max;
      default: return std::nullopt;
    }
  }

  llvm::Value* combine(llvm::IRBuilder<>& builder, llvm::Value* left, llvm::Value* right) const {
    llvm::Type* type = left->getType();
    bool is_real = type->isFloatingPointTy();
    if (operation == ArrayOperation::Multiply)
      return is_real ? builder.CreateFMul(left, right) : builder.CreateMul(left, right);
    auto truth = [&](llvm::Value* value) {
      return is_real ? builder.CreateFCmpUNE(value, llvm::ConstantFP::getZero(type))
                     : builder.CreateIsNotNull(value);
    };
    llvm::Value* result = operation == ArrayOperation::Both
                              ? builder.CreateAnd(truth(left), truth(right))
                              : builder.CreateOr(truth(left), truth(right));
    return is_real ? builder.CreateUIToFP(result, type) : builder.CreateZExt(result, type);
  }

  void merge(llvm::StoreInst& store) const {
    llvm::IRBuilder<> builder(&store);
    llvm::Value *address = store.getPointerOperand(), *value = store.getValueOperand();
    if (auto simple = instruction(value->getType()->isFloatingPointTy()))
      builder.CreateAtomicRMW(*simple, address, value, llvm::MaybeAlign(), kRelaxed);
    else
      compareAndSwap(builder, store);
    store.eraseFromParent();
  }

  void compareAndSwap(llvm::IRBuilder<>& builder, llvm::StoreInst& store) const {
    llvm::Value *address = store.getPointerOperand(), *value = store.getValueOperand();
    llvm::Type* bits = builder.getIntNTy(value->getType()->getPrimitiveSizeInBits());
    llvm::BasicBlock* again = store.getParent()->splitBasicBlock(&store, "again");
    llvm::BasicBlock* done = again->splitBasicBlock(&store, "merged");
    again->getTerminator()->eraseFromParent();
    builder.SetInsertPoint(again);
    llvm::LoadInst* old = builder.CreateLoad(bits, address);
    old->setAtomic(kRelaxed);
    llvm::Value* merged = combine(builder, builder.CreateBitCast(old, value->getType()), value);
    llvm::Value* swap = builder.CreateAtomicCmpXchg(
        address, old, builder.CreateBitCast(merged, bits), llvm::MaybeAlign(), kRelaxed, kRelaxed);
    builder.CreateCondBr(builder.CreateExtractValue(swap, 1), done, again);
  }
};

bool isPlainUpdate(llvm::StoreInst& store) {
  llvm::SmallVector<const llvm::Value*> arrays;
  llvm::getUnderlyingObjects(store.getPointerOperand(), arrays, nullptr, /*MaxLookup=*/0);
  llvm::Type* type = store.getValueOperand()->getType();
  return (type->isIntegerTy() || type->isFloatingPointTy()) &&
         type->getPrimitiveSizeInBits() <= 64 && llvm::all_of(arrays, [](const llvm::Value* array) {
           const auto* call = llvm::dyn_cast<llvm::CallInst>(array);
           return call && externalCallee(*call) == abi::kReducedArray;
         });
}

// The first access that would need a real private copy; null if there is none.
llvm::Instruction* findObstacle(const Accesses& accesses, const Reduction& reduction,
                                llvm::Function& function) {
  if (!accesses.escapes.empty()) return accesses.escapes.front();
  for (llvm::StoreInst* store : accesses.stores)
    if (!isPlainUpdate(*store)) return store;
  if (!reduction.countsEachValue()) return nullptr;
  llvm::DominatorTree dominators(function);
  llvm::LoopInfo loops(dominators);
  llvm::SetVector<llvm::StoreInst*> unpaired(accesses.stores.begin(), accesses.stores.end());
  for (llvm::LoadInst* load : accesses.loads)
    if (!load->use_empty() && !unpaired.remove(destinationOf(*load, loops))) return load;
  return unpaired.empty() ? nullptr : unpaired.front();
}

// The marks are those of one operator.
void reduce(llvm::ArrayRef<llvm::CallInst*> marks, int64_t operation, bool is_unsigned,
            Context& context) {
  if (operation < 0)
    return context.error(locationOf(*marks.front()),
                         "on a GPU, this operator reduces an array only if its length is a "
                         "constant; give the section one");
  Reduction reduction{static_cast<ArrayOperation>(operation), is_unsigned};
  Accesses accesses = accessesBehind(marks);
  if (llvm::Instruction* obstacle = findObstacle(accesses, reduction, *marks[0]->getFunction()))
    return context.error(locationOf(*obstacle),
                         "on a GPU, an array of a reduction whose length is known only at run time "
                         "can only be updated, as in 'a[i] += x'; give the section a constant "
                         "length, or work in a local variable and add that in");
  for (llvm::LoadInst* load : accesses.loads)
    if (reduction.countsEachValue())
      replaceAndErase(*load, reduction.identity(load->getType()));
    else if (load->getType()->isIntegerTy() || load->getType()->isFloatingPointTy())
      load->setAtomic(kRelaxed);
  for (llvm::StoreInst* store : accesses.stores) reduction.merge(*store);
}

}  // namespace

void reduceInPlace(llvm::Module& module, Context& context) {
  FunctionSet functions;
  for (llvm::CallInst* mark : runtimeCalls(module, abi::kReducedArray))
    functions.insert(mark->getFunction());
  for (llvm::Function* function : functions) exposeAccesses(*function, context);
  for (llvm::Function* function : functions) {
    std::map<std::pair<int64_t, bool>, std::vector<llvm::CallInst*>> by_operator;
    for (llvm::CallInst* mark : callsIn(*function, abi::kReducedArray)) {
      auto argument = [&](unsigned index) {
        return llvm::cast<llvm::ConstantInt>(mark->getArgOperand(index))->getSExtValue();
      };
      by_operator[{argument(1), argument(2)}].push_back(mark);
    }
    for (const auto& [key, marks] : by_operator) reduce(marks, key.first, key.second, context);
  }
  for (llvm::CallInst* mark : runtimeCalls(module, abi::kReducedArray))
    replaceAndErase(*mark, mark->getArgOperand(0));
}

}  // namespace ferry::passes
