#include "compiler/passes/cpu/blocks/thread_storage.h"

#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/passes/common/editing.h"
#include "compiler/passes/cpu/regions/constructs.h"
#include "compiler/passes/cpu/vectors/independent_loops.h"

namespace ferry::passes::cpu {
namespace {

constexpr unsigned kMostRecomputed = 32;
constexpr llvm::Align kLine = llvm::Align::Constant<64>();

bool isCheap(const llvm::Instruction& instruction) {
  if (instruction.isIntDivRem()) return llvm::isa<llvm::Constant>(instruction.getOperand(1));
  return instruction.getType()->isIntOrPtrTy() &&
         llvm::isa<llvm::BinaryOperator, llvm::CastInst, llvm::ICmpInst, llvm::SelectInst,
                   llvm::GetElementPtrInst, llvm::MinMaxIntrinsic>(instruction);
}

// The loads, stores and calls that take the variable's address or one made from it.
std::vector<llvm::Instruction*> accessesOf(llvm::AllocaInst& variable) {
  std::vector<llvm::Instruction*> accesses;
  llvm::SetVector<llvm::Value*> addresses;
  addresses.insert(&variable);
  for (size_t index = 0; index < addresses.size(); index++) {
    for (llvm::User* user : addresses[index]->users()) {
      auto* instruction = llvm::cast<llvm::Instruction>(user);
      if (instruction->mayReadOrWriteMemory()) accesses.push_back(instruction);
      if (instruction->getType()->isPointerTy() && !llvm::isa<llvm::LoadInst>(instruction))
        addresses.insert(instruction);
    }
  }
  return accesses;
}

class ThreadStorage {
 public:
  ThreadStorage(const Stretches& stretches, const PhiSet& varying, uint32_t most_threads)
      : stretches_(stretches), varying_(varying), most_threads_(most_threads) {}

  uint64_t run() {
    llvm::BasicBlock& entry = stretches_.function().getEntryBlock();
    for (llvm::Instruction* instruction : llvm::to_vector(llvm::make_pointer_range(entry)))
      if (auto* variable = llvm::dyn_cast<llvm::AllocaInst>(instruction))
        if (!isSharedByTeam(*variable)) placeVariable(*variable);
    for (llvm::PHINode* phi : varying_) arrays_[phi] = createArray(storedType(*phi));
    for (const Stretch& stretch : stretches_.all()) bringValues(stretch);
    for (llvm::PHINode* phi : varying_) phi->dropAllReferences();
    for (llvm::PHINode* phi : varying_) {
      replaceAndErase(*phi, llvm::PoisonValue::get(phi->getType()));
    }
    return bytes_;
  }

 private:
  static llvm::Type* storedType(const llvm::Value& value) {
    llvm::Type* type = value.getType();
    return type->isIntegerTy(1) ? llvm::Type::getInt8Ty(type->getContext()) : type;
  }

  // The spare line keeps arrays whose length is a power of two out of each other's cache sets.
  llvm::AllocaInst* createArray(llvm::Type* element, llvm::Align alignment = kLine) {
    uint64_t bytes = stretches_.function().getDataLayout().getTypeAllocSize(element);
    bytes = bytes * most_threads_ + kLine.value();
    bytes_ += bytes;
    llvm::AllocaInst* array = createLocal(
        stretches_.function(),
        llvm::ArrayType::get(llvm::Type::getInt8Ty(element->getContext()), bytes), "of_threads");
    array->setAlignment(std::max(alignment, kLine));
    markSharedByTeam(*array);
    return array;
  }

  llvm::Value* ownElement(llvm::IRBuilder<>& builder, llvm::Type* type, llvm::Value* array) const {
    return builder.CreateInBoundsGEP(
        type, array, builder.CreateZExt(&stretches_.thread(), builder.getInt64Ty(), "", true));
  }

  // Whether each thread is done with it before the next one starts on it.
  bool canBeReused(llvm::AllocaInst& variable) const {
    llvm::SmallSetVector<const Stretch*, 2> marked, used;
    bool ends = false;
    for (llvm::Instruction* access : accessesOf(variable)) {
      (access->isLifetimeStartOrEnd() ? marked : used).insert(stretches_.of(access->getParent()));
      ends |= llvm::isa<llvm::LifetimeIntrinsic>(access) &&
              llvm::cast<llvm::IntrinsicInst>(access)->getIntrinsicID() ==
                  llvm::Intrinsic::lifetime_end;
    }
    if (ends && marked.size() == 1) return true;
    if (used.size() != 1 || llvm::PointerMayBeCaptured(&variable, true)) return used.empty();
    return !llvm::isPotentiallyReachable(used[0]->last().getSingleSuccessor(), &used[0]->first());
  }

  // Says that it belongs to one iteration of the loop that its only stretch becomes.
  void markLife(llvm::AllocaInst& variable) const {
    std::vector<llvm::Instruction*> accesses = accessesOf(variable);
    if (accesses.empty()) return;
    const Stretch& stretch = *stretches_.of(accesses[0]->getParent());
    llvm::IRBuilder<>(&stretch.first().front()).CreateLifetimeStart(&variable);
    llvm::IRBuilder<>(stretch.last().getTerminator()).CreateLifetimeEnd(&variable);
  }

  void placeVariable(llvm::AllocaInst& variable) {
    bool reused = canBeReused(variable);
    llvm::SmallVector<llvm::Instruction*> markers;
    for (llvm::User* user : variable.users())
      if (auto* marker = llvm::dyn_cast<llvm::LifetimeIntrinsic>(user)) markers.push_back(marker);
    auto elsewhere = [&](const llvm::Instruction* marker) {
      return stretches_.of(marker->getParent()) != stretches_.of(markers[0]->getParent());
    };
    if (reused && !markers.empty() && llvm::none_of(markers, elsewhere)) return;
    for (llvm::Instruction* marker : markers) marker->eraseFromParent();
    if (reused) return markLife(variable);
    llvm::IRBuilder<> builder(&stretches_.all().front().first().front());
    uint64_t bytes = variable.getAllocationSize(variable.getDataLayout())->getFixedValue();
    auto* type = llvm::ArrayType::get(builder.getInt8Ty(), alignTo(bytes, variable.getAlign()));
    variable.replaceAllUsesWith(ownElement(builder, type, createArray(type, variable.getAlign())));
    variable.eraseFromParent();
  }

  bool isAtHand(llvm::Value* value) const {
    auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
    return !instruction || (!stretches_.of(instruction->getParent()) &&
                            !varying_.contains(llvm::dyn_cast<llvm::PHINode>(instruction)));
  }

  bool canBeRecomputed(llvm::Value* value, unsigned& budget) const {
    if (isAtHand(value)) return true;
    auto* instruction = llvm::cast<llvm::Instruction>(value);
    if (budget == 0 || !isCheap(*instruction)) return false;
    budget--;
    return llvm::all_of(instruction->operand_values(),
                        [&](llvm::Value* operand) { return canBeRecomputed(operand, budget); });
  }

  void store(llvm::Value* value, llvm::Value* array, const Stretch& stretch) const {
    llvm::IRBuilder<> builder(stretch.last().getTerminator());
    llvm::Type* type = storedType(*value);
    if (type != value->getType()) value = builder.CreateZExt(value, type);
    builder.CreateStore(value, ownElement(builder, type, array));
  }

  llvm::Value* load(llvm::IRBuilder<>& builder, llvm::Instruction& value) {
    llvm::Type* type = storedType(value);
    if (!arrays_.contains(&value)) {
      arrays_[&value] = createArray(type);
      store(&value, arrays_[&value], *stretches_.of(value.getParent()));
    }
    llvm::Value* kept = builder.CreateLoad(type, ownElement(builder, type, arrays_[&value]));
    return type == value.getType() ? kept : builder.CreateTrunc(kept, value.getType());
  }

  // The value as the stretch sees it. The builder is at the start of the stretch.
  llvm::Value* bring(llvm::Value* value, const Stretch& stretch, llvm::IRBuilder<>& builder) {
    if (isAtHand(value)) return value;
    auto& instruction = *llvm::cast<llvm::Instruction>(value);
    if (stretches_.of(instruction.getParent()) == &stretch) return value;
    if (llvm::Value* known = brought_.lookup(value)) return known;
    unsigned budget = kMostRecomputed;
    if (!canBeRecomputed(value, budget)) return brought_[value] = load(builder, instruction);
    llvm::Instruction* copy = instruction.clone();
    for (llvm::Use& operand : copy->operands()) operand.set(bring(operand, stretch, builder));
    return brought_[value] = builder.Insert(copy);
  }

  // All loads come first and all stores last, so phis that swap their values do so here too.
  void bringValues(const Stretch& stretch) {
    brought_.clear();
    for (llvm::PHINode& phi : stretch.last().getSingleSuccessor()->phis())
      if (varying_.contains(&phi))
        store(phi.getIncomingValueForBlock(&stretch.last()), arrays_[&phi], stretch);
    llvm::IRBuilder<> builder(&stretch.first().front());
    for (llvm::BasicBlock* block : stretch.blocks)
      for (llvm::Instruction& instruction : *block)
        for (llvm::Use& operand : instruction.operands())
          operand.set(bring(operand, stretch, builder));
  }

  const Stretches& stretches_;
  const PhiSet& varying_;
  uint32_t most_threads_;
  uint64_t bytes_ = 0;
  llvm::DenseMap<llvm::Value*, llvm::Value*> arrays_;
  llvm::DenseMap<llvm::Value*, llvm::Value*> brought_;  // to the current stretch
};

}  // namespace

uint64_t keepThreadValues(const Stretches& stretches, const PhiSet& varying,
                          uint32_t most_threads) {
  return ThreadStorage(stretches, varying, most_threads).run();
}

}  // namespace ferry::passes::cpu
