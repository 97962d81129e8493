// An array item has a private copy for the teams construct, and often another for the parallel one.
// Every access to those must be one of:
//
//   copy[k] = identity                  initialisation
//   copy[k] = copy[k] OP x              an update by the loop
//   outer[k] = outer[k] OP inner[k]     the merge of one copy into the next
//   original[k] = original[k] OP outer[k]
//
// Then only the updates matter.
#include "compiler/passes/gpu/shapes/arrays/array_updates.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "compiler/passes/common/loop_analyses.h"
#include "compiler/passes/gpu/shapes/team_variables.h"

namespace ferry::passes {
namespace {

// Any number will do for min and max, to which it is one more candidate.
bool canStartFrom(const ArrayUpdates& array) {
  if (!llvm::isa_and_nonnull<llvm::ConstantInt, llvm::ConstantFP>(array.initial) ||
      array.initial->getType() != array.element)
    return false;
  if (abi::isMinOrMax(array.operation)) return true;
  return array.operation == abi::TableOperation::And ? array.initial->isAllOnesValue()
                                                     : array.initial->isNullValue();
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
  auto starts_alike = [&](llvm::StoreInst* store) {
    return store->getValueOperand() == array.initial;
  };
  if (!llvm::all_of(copy.merges, fits) || !llvm::all_of(copy.updates, fits) ||
      !llvm::all_of(copy.initialisations, starts_alike))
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

// A block has 48 KiB, and the rest of the reduction needs a little.
uint64_t ArrayUpdates::room() const {
  constexpr uint64_t kForArrays = 36 << 10;
  llvm::Function& kernel = *start->getFunction();
  return kForArrays - std::min(sharedBytesOf(kernel) + pinnedBytes(kernel), kForArrays);
}

uint64_t ArrayUpdates::roomForTable() const {
  return std::min<uint64_t>(room(), abi::kLargestTableBytes);
}

llvm::Value* ArrayUpdates::addTable(uint64_t table_bytes, const char* name) const {
  return addShared(*start->getModule(),
                   llvm::ArrayType::get(llvm::Type::getInt8Ty(start->getContext()), table_bytes),
                   llvm::Align(sizeof(uint64_t)), name);
}

void ArrayUpdates::replaceUpdates(llvm::IRBuilder<>& builder,
                                  llvm::function_ref<void(llvm::Value*, llvm::Value*)> send) const {
  // -0 + x is x for every x, so that addition folds away.
  bool is_real_sum = operation == abi::TableOperation::Add && element->isFloatingPointTy();
  llvm::Constant* identity = is_real_sum ? llvm::ConstantFP::getNegativeZero(element) : initial;
  for (const Update& update : updates) {
    builder.SetInsertPoint(update.store->getNextNode());
    builder.SetCurrentDebugLocation(update.store->getDebugLoc());
    llvm::Value* offset = update.offset(builder);
    send(offset, update.takeContribution(identity));
  }
  builder.SetInsertPoint(end);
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
  ArrayUpdates array{
      .element = copy->merges[0].old->getType(),
      .operation = copy->merges[0].operation,
      .initial = llvm::dyn_cast<llvm::Constant>(copy->initialisations[0]->getValueOperand()),
      .bytes = item.bytes,
      .crosses_teams = reduction.crossesTeams(),
      .end = &reduction.call()};
  if (!canStartFrom(array) || !collect(*variable, *copy, array, analyses.evolution))
    return std::nullopt;
  array.scattered = llvm::any_of(
      array.updates, [](const Update& update) { return differsBetweenThreads(update.address()); });
  if (fitsSmallRecord(item) && !array.scattered) return std::nullopt;
  array.start = &startOf(array.updates, reduction.call(), analyses);
  array.original = findOriginal(copy->merges, *array.start, analyses.evolution);
  if (!array.original || (!array.crosses_teams && !isOneForTheTeam(array.original)))
    return std::nullopt;
  return array;
}

}  // namespace ferry::passes
