// An array item has a private copy for the teams construct, and often another for the parallel one.
// Every access to those must be one of:
//
//   copy[k] = identity                  initialisation
//   copy[k] = copy[k] OP x              an update by the loop
//   outer[k] = outer[k] OP inner[k]     the merge of one copy into the next
//   original[k] = original[k] OP outer[k]
//
// Then only the updates matter.
#include "passes/gpu/shapes/arrays/array_updates.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "passes/common/loop_analyses.h"
#include "passes/gpu/shapes/team_variables.h"

namespace ferry::passes {
namespace {

using abi::TableOperation;

bool isElementType(llvm::Type* type) {
  return type->isIntegerTy(32) || type->isIntegerTy(64) || type->isFloatTy() || type->isDoubleTy();
}

llvm::Constant* identityOf(TableOperation operation, llvm::Type* type) {
  return operation == TableOperation::And ? llvm::Constant::getAllOnesValue(type)
                                          : llvm::Constant::getNullValue(type);
}

// The operands through which an element's old value can pass in an update by this operation.
llvm::SmallVector<unsigned, 2> waysThrough(llvm::Instruction& step, TableOperation operation) {
  using Ways = llvm::SmallVector<unsigned, 2>;
  auto only = [&](TableOperation own, const Ways& ways) {
    return own == operation ? ways : Ways{};
  };
  if (auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&step))
    return call->getIntrinsicID() == llvm::Intrinsic::fmuladd ? Ways{2} : Ways{};
  switch (step.getOpcode()) {
    case llvm::Instruction::Add:
    case llvm::Instruction::FAdd: return only(TableOperation::Add, {0, 1});
    case llvm::Instruction::Sub:
    case llvm::Instruction::FSub:
    case llvm::Instruction::FPExt:
    case llvm::Instruction::FPTrunc: return only(TableOperation::Add, {0});
    case llvm::Instruction::And: return only(TableOperation::And, {0, 1});
    case llvm::Instruction::Or: return only(TableOperation::Or, {0, 1});
    case llvm::Instruction::Xor: return only(TableOperation::Xor, {0, 1});
    default: return {};
  }
}

llvm::LoadInst* findOld(llvm::Value* value, llvm::Value* address, TableOperation operation,
                        llvm::ScalarEvolution& evolution) {
  auto* step = llvm::dyn_cast<llvm::Instruction>(value);
  if (!step || !step->hasOneUse()) return nullptr;
  if (auto* load = llvm::dyn_cast<llvm::LoadInst>(step))
    return evolution.getSCEV(load->getPointerOperand()) == evolution.getSCEV(address) ? load
                                                                                      : nullptr;
  for (unsigned operand : waysThrough(*step, operation))
    if (llvm::LoadInst* old = findOld(step->getOperand(operand), address, operation, evolution))
      return old;
  return nullptr;
}

// The parts of a complex number do not.
bool mayOverlap(llvm::StoreInst& a, llvm::StoreInst& b) {
  auto [a_base, a_offset] = splitOffset(a.getPointerOperand(), a.getDataLayout());
  auto [b_base, b_offset] = splitOffset(b.getPointerOperand(), b.getDataLayout());
  return a_base == b_base ? a_offset == b_offset : objectOf(a_base) == objectOf(b_base);
}

bool isOverwrittenBetween(llvm::LoadInst& load, llvm::StoreInst& store) {
  if (load.getParent() != store.getParent()) return true;
  return llvm::any_of(llvm::make_range(load.getIterator(), store.getIterator()),
                      [&](auto& between) {
                        auto* other = llvm::dyn_cast<llvm::StoreInst>(&between);
                        return other && mayOverlap(*other, store);
                      });
}

std::optional<Update> asUpdate(llvm::StoreInst& store, llvm::ScalarEvolution& evolution) {
  using enum TableOperation;
  llvm::Type* type = store.getValueOperand()->getType();
  if (!isElementType(type)) return std::nullopt;
  for (TableOperation operation : {Add, And, Or, Xor}) {
    llvm::LoadInst* old =
        findOld(store.getValueOperand(), store.getPointerOperand(), operation, evolution);
    if (old && old->getType() == type && !isOverwrittenBetween(*old, store))
      return Update{&store, old, operation};
  }
  return std::nullopt;
}

// The update that adds this load's value to some other array.
std::optional<Update> mergeOf(llvm::LoadInst& load, llvm::ScalarEvolution& evolution) {
  if (!load.hasOneUse() || !load.user_back()->hasOneUse()) return std::nullopt;
  auto* store = llvm::dyn_cast<llvm::StoreInst>(load.user_back()->user_back());
  std::optional<Update> update = store ? asUpdate(*store, evolution) : std::nullopt;
  return update && update->onlyOperand() == &load ? update : std::nullopt;
}

struct Copy {
  std::vector<llvm::StoreInst*> initialisations;
  std::vector<Update> updates;
  std::vector<Update> merges;  // of this copy into another array

  // The front end's own initialisation and merge are the only ones, with a store for each part of
  // an element.
  bool isPlain() const {
    auto blocks = llvm::map_range(initialisations, [](auto* store) { return store->getParent(); });
    return !merges.empty() && merges.size() == initialisations.size() && llvm::all_equal(blocks);
  }
};

bool classify(llvm::Use& use, Copy& copy, std::vector<llvm::LoadInst*>& loads,
              llvm::ScalarEvolution& evolution) {
  auto* user = llvm::cast<llvm::Instruction>(use.getUser());
  if (auto* load = llvm::dyn_cast<llvm::LoadInst>(user)) {
    loads.push_back(load);
  } else if (auto* store = llvm::dyn_cast<llvm::StoreInst>(user)) {
    if (use.getOperandNo() != llvm::StoreInst::getPointerOperandIndex()) return false;
    if (std::optional<Update> update = asUpdate(*store, evolution))
      copy.updates.push_back(*update);
    else
      copy.initialisations.push_back(store);
  } else {
    return llvm::isa<llvm::ICmpInst>(user) || user->isLifetimeStartOrEnd() ||
           externalCallee(*user) == kReduce || externalCallee(*user) == kPin ||
           isDescriptorOfReduction(*user);
  }
  return true;
}

std::optional<Copy> accessesOf(llvm::AllocaInst& array, llvm::ScalarEvolution& evolution) {
  Copy copy;
  std::vector<llvm::LoadInst*> loads;
  llvm::SetVector<llvm::Value*> pointers;
  pointers.insert(&array);
  for (size_t next = 0; next < pointers.size(); next++) {
    for (llvm::Use& use : pointers[next]->uses()) {
      llvm::User* user = use.getUser();
      if (llvm::isa<llvm::GetElementPtrInst, llvm::AddrSpaceCastInst, llvm::PHINode>(user) &&
          objectOf(user) == &array)
        pointers.insert(user);
      else if (!classify(use, copy, loads, evolution))
        return std::nullopt;
    }
  }
  for (llvm::LoadInst* load : loads) {
    if (llvm::is_contained(llvm::map_range(copy.updates, [](auto& u) { return u.old; }), load))
      continue;
    std::optional<Update> merge = mergeOf(*load, evolution);
    if (!merge) return std::nullopt;
    copy.merges.push_back(*merge);
  }
  return copy.isPlain() ? std::optional(copy) : std::nullopt;
}

// The copy that this update merges into its array; null if it is one of the loop's.
llvm::AllocaInst* mergedCopy(const Update& update) {
  auto* load = llvm::dyn_cast_or_null<llvm::LoadInst>(update.onlyOperand());
  auto* inner =
      load ? llvm::dyn_cast<llvm::AllocaInst>(objectOf(load->getPointerOperand())) : nullptr;
  return inner && isReducedCopy(*inner) ? inner : nullptr;
}

// Takes in one private copy, and those that are merged into it.
bool collect(llvm::AllocaInst& variable, const Copy& copy, ArrayUpdates& array,
             llvm::ScalarEvolution& evolution) {
  auto fits = [&](const Update& update) {
    return update.old->getType() == array.element && update.operation == array.operation;
  };
  auto stores_identity = [&](llvm::StoreInst* store) {
    return store->getValueOperand() == identityOf(array.operation, array.element);
  };
  if (!llvm::all_of(copy.merges, fits) || !llvm::all_of(copy.updates, fits) ||
      !llvm::all_of(copy.initialisations, stores_identity))
    return false;
  array.copies.push_back(&variable);
  for (const Update& merge : copy.merges) array.needless.push_back(merge.store);
  llvm::append_range(array.needless, copy.initialisations);

  llvm::SetVector<llvm::AllocaInst*> merged;
  for (const Update& update : copy.updates)
    if (llvm::AllocaInst* inner = mergedCopy(update))
      merged.insert(inner);
    else
      array.updates.push_back(update);
  return llvm::all_of(merged, [&](llvm::AllocaInst* inner) {
    std::optional<Copy> accesses = accessesOf(*inner, evolution);
    const llvm::DataLayout& layout = variable.getDataLayout();
    return inner != &variable && accesses &&
           inner->getAllocationSize(layout) == variable.getAllocationSize(layout) &&
           collect(*inner, *accesses, array, evolution);
  });
}

// The original array's address, computed before `place`: a final merge's, less its offset.
llvm::Value* findOriginal(llvm::ArrayRef<Update> merges, llvm::Instruction& place,
                          llvm::ScalarEvolution& evolution) {
  auto starts = llvm::map_to_vector(merges, [&](const Update& merge) -> const llvm::SCEV* {
    const llvm::SCEV* from =
        evolution.getSCEV(llvm::cast<llvm::LoadInst>(merge.onlyOperand())->getPointerOperand());
    const llvm::SCEV* to = evolution.getSCEV(merge.address());
    if (from->getType() != to->getType()) return nullptr;
    return evolution.getAddExpr(to, evolution.getNegativeSCEV(evolution.removePointerBase(from)));
  });
  llvm::SCEVExpander expander(evolution, "original");
  if (!starts[0] || !llvm::all_equal(starts) || !expander.isSafeToExpandAt(starts[0], &place))
    return nullptr;
  return expander.expandCodeFor(starts[0], merges[0].address()->getType(), &place);
}

llvm::Value* offsetInCopy(llvm::IRBuilder<>& builder, llvm::Value* address) {
  if (auto* element = llvm::dyn_cast<llvm::GetElementPtrInst>(address))
    return builder.CreateAdd(
        offsetInCopy(builder, element->getPointerOperand()),
        builder.CreateSExtOrTrunc(llvm::emitGEPOffset(&builder, element->getDataLayout(), element),
                                  builder.getInt64Ty()));
  if (auto* cast = llvm::dyn_cast<llvm::AddrSpaceCastInst>(address))
    return offsetInCopy(builder, cast->getPointerOperand());
  return builder.CreatePtrDiff(builder.getInt8Ty(), address,
                               builder.CreateAddrSpaceCast(objectOf(address), address->getType()));
}

// The end of the last block that comes before both the reduction and every loop that holds an
// update without it.
llvm::Instruction& startOf(llvm::ArrayRef<Update> updates, llvm::CallInst& reduction,
                           const LoopAnalyses& analyses) {
  const llvm::DominatorTree& dominators = analyses.dominators;
  const llvm::LoopInfo& loops = analyses.loops;
  llvm::BasicBlock* block = reduction.getParent();
  for (const Update& update : updates)
    block = dominators.findNearestCommonDominator(block, update.store->getParent());
  while (loops.getLoopFor(block) && !loops.getLoopFor(block)->contains(&reduction))
    block = dominators[block]->getIDom()->getBlock();
  return block == reduction.getParent() ? reduction : *block->getTerminator();
}

// Each thread has its own of a stack variable that is not a team's.
bool isOneForTheTeam(llvm::Value* address) {
  llvm::Value* object = objectOf(address);
  if (auto* variable = llvm::dyn_cast<llvm::AllocaInst>(object)) return isPinned(*variable);
  return llvm::isa<llvm::Argument, llvm::GlobalVariable>(object);
}

}  // namespace

llvm::Value* Update::onlyOperand() const {
  auto* step = llvm::dyn_cast<llvm::BinaryOperator>(store->getValueOperand());
  if (!step || old->user_back() != step) return nullptr;
  return step->isCommutative() ? step->getOperand(step->getOperand(0) == old) : nullptr;
}

llvm::Value* Update::offset(llvm::IRBuilder<>& builder) const {
  return offsetInCopy(builder, address());
}

llvm::Value* Update::takeContribution() const {
  llvm::Type* type = old->getType();
  // -0 + x is x for every x, so that addition folds away.
  replaceAndErase(*old, type->isFloatingPointTy() ? llvm::ConstantFP::getNegativeZero(type)
                                                  : identityOf(operation, type));
  llvm::Value* contribution = store->getValueOperand();
  // A part of an integer sum may overflow where the whole did not.
  if (auto* last = llvm::dyn_cast<llvm::Instruction>(contribution))
    last->dropPoisonGeneratingFlags();
  store->eraseFromParent();
  return contribution;
}

bool fitsSmallRecord(const ReductionItem& item) {
  return item.bytes <= sizeof(uint32_t) * abi::kSmallRecordWords;
}

std::optional<ArrayUpdates> findArrayUpdates(const ReductionItem& item,
                                             const ReductionCall& reduction) {
  auto* variable = llvm::dyn_cast<llvm::AllocaInst>(item.data->stripPointerCasts());
  if (!variable) return std::nullopt;
  LoopAnalyses analyses(*variable->getFunction());
  std::optional<Copy> copy = accessesOf(*variable, analyses.evolution);
  if (!copy) return std::nullopt;
  ArrayUpdates array{.element = copy->merges[0].old->getType(),
                     .operation = copy->merges[0].operation,
                     .bytes = item.bytes,
                     .crosses_teams = reduction.crossesTeams(),
                     .end = &reduction.call()};
  if (!collect(*variable, *copy, array, analyses.evolution)) return std::nullopt;
  array.scattered = llvm::any_of(
      array.updates, [](const Update& update) { return differsBetweenThreads(update.address()); });
  if (fitsSmallRecord(item) && !array.scattered) return std::nullopt;
  array.start = &startOf(array.updates, reduction.call(), analyses);
  array.original = findOriginal(copy->merges, *array.start, analyses.evolution);
  if (!array.original || (!array.crosses_teams && !isOneForTheTeam(array.original)))
    return std::nullopt;
  return array;
}

// A block has 48 KiB, and the rest of the reduction needs a little.
uint64_t roomForArrays(llvm::Function& kernel) {
  constexpr uint64_t kForArrays = 36 << 10;
  return kForArrays - std::min(sharedBytesOf(kernel) + pinnedBytes(kernel), kForArrays);
}

}  // namespace ferry::passes
