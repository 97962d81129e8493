// An array item has a private copy for the teams construct, and often another for the parallel one.
// Every access to those must be one of:
//
//   copy[k] = identity                  initialisation
//   copy[k] = copy[k] OP x              an update by the loop
//   outer[k] = outer[k] OP inner[k]     the merge of one copy into the next
//   original[k] = original[k] OP outer[k]
//
// Then only the updates matter, in any order. Floating-point arrays are left alone, since their
// sums would depend on that order.
#include "passes/gpu/shapes/shared_tables.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "passes/gpu/shapes/ir_tools.h"

namespace ferry::passes {
namespace {

// Larger tables would leave few teams resident. Updates then go straight to the original.
constexpr uint64_t kLargestTableBytes = 16 << 10;
constexpr uint64_t kWordBytes = 4;

// *address = *address OP operand
struct Update {
  llvm::StoreInst* store;
  llvm::BinaryOperator* operation;
  llvm::LoadInst* old;
  llvm::Value* operand;

  llvm::Value* address() const { return store->getPointerOperand(); }
};

std::optional<abi::TableOperation> tableOperation(const llvm::BinaryOperator& operation) {
  if (!operation.getType()->isIntegerTy(32) && !operation.getType()->isIntegerTy(64))
    return std::nullopt;
  switch (operation.getOpcode()) {
    case llvm::Instruction::Add:
    case llvm::Instruction::Sub: return abi::TableOperation::Add;
    case llvm::Instruction::And: return abi::TableOperation::And;
    case llvm::Instruction::Or: return abi::TableOperation::Or;
    case llvm::Instruction::Xor: return abi::TableOperation::Xor;
    default: return std::nullopt;
  }
}

bool isOverwrittenBetween(llvm::LoadInst& load, llvm::StoreInst& store) {
  if (load.getParent() != store.getParent()) return true;
  return llvm::any_of(
      llvm::make_range(load.getIterator(), store.getIterator()), [&](auto& between) {
        auto* other = llvm::dyn_cast<llvm::StoreInst>(&between);
        return other && objectOf(other->getPointerOperand()) == objectOf(store.getPointerOperand());
      });
}

std::optional<Update> asUpdate(llvm::StoreInst& store) {
  auto* operation = llvm::dyn_cast<llvm::BinaryOperator>(store.getValueOperand());
  if (!operation || !operation->hasOneUse() || !tableOperation(*operation)) return std::nullopt;
  for (unsigned side = 0; side < (operation->isCommutative() ? 2 : 1); side++) {
    auto* old = llvm::dyn_cast<llvm::LoadInst>(operation->getOperand(side));
    if (old && old->hasOneUse() && old->getPointerOperand() == store.getPointerOperand() &&
        !isOverwrittenBetween(*old, store))
      return Update{&store, operation, old, operation->getOperand(1 - side)};
  }
  return std::nullopt;
}

// The update that adds this load's value to some other array.
std::optional<Update> mergeOf(llvm::LoadInst& load) {
  if (!load.hasOneUse() || !load.user_back()->hasOneUse()) return std::nullopt;
  auto* store = llvm::dyn_cast<llvm::StoreInst>(load.user_back()->user_back());
  std::optional<Update> update = store ? asUpdate(*store) : std::nullopt;
  return update && update->operand == &load ? update : std::nullopt;
}

struct Copy {
  std::vector<llvm::StoreInst*> initialisations;
  std::vector<Update> updates;
  std::vector<Update> merges;  // of this copy into another array
};

bool classify(llvm::Use& use, Copy& copy, std::vector<llvm::LoadInst*>& loads) {
  auto* user = llvm::cast<llvm::Instruction>(use.getUser());
  if (auto* load = llvm::dyn_cast<llvm::LoadInst>(user)) {
    loads.push_back(load);
  } else if (auto* store = llvm::dyn_cast<llvm::StoreInst>(user)) {
    if (use.getOperandNo() != llvm::StoreInst::getPointerOperandIndex()) return false;
    if (std::optional<Update> update = asUpdate(*store))
      copy.updates.push_back(*update);
    else
      copy.initialisations.push_back(store);
  } else {
    return llvm::isa<llvm::ICmpInst>(user) || user->isLifetimeStartOrEnd() ||
           externalCallee(*user) == kReduce || isDescriptorOfReduction(*user);
  }
  return true;
}

std::optional<Copy> accessesOf(llvm::AllocaInst& array) {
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
      else if (!classify(use, copy, loads))
        return std::nullopt;
    }
  }
  for (llvm::LoadInst* load : loads) {
    if (llvm::is_contained(llvm::map_range(copy.updates, [](auto& u) { return u.old; }), load))
      continue;
    std::optional<Update> merge = mergeOf(*load);
    if (!merge) return std::nullopt;
    copy.merges.push_back(*merge);
  }
  return copy.merges.size() == 1 ? std::optional(copy) : std::nullopt;
}

struct Table {
  Update final_merge;
  std::vector<Update> updates;
  std::vector<llvm::StoreInst*> needless;
  bool only_counts = false;

  abi::TableOperation operation() const { return *tableOperation(*final_merge.operation); }
  llvm::Type* element() const { return final_merge.operation->getType(); }

  bool isIdentity(llvm::Value* value) const {
    return value == llvm::ConstantInt::getSigned(element(),
                                                 operation() == abi::TableOperation::And ? -1 : 0);
  }

  // Takes in one private copy, and those that are merged into it.
  bool add(llvm::AllocaInst& array, const Copy& copy) {
    needless.push_back(copy.merges.front().store);
    // The front end's own initialisation is the only one.
    if (copy.initialisations.size() != 1 || !isIdentity(copy.initialisations[0]->getValueOperand()))
      return false;
    needless.push_back(copy.initialisations[0]);
    return llvm::all_of(copy.updates, [&](const Update& update) {
      if (update.operation->getType() != element() ||
          tableOperation(*update.operation) != operation())
        return false;
      auto* load = llvm::dyn_cast<llvm::LoadInst>(update.operand);
      auto* inner =
          load ? llvm::dyn_cast<llvm::AllocaInst>(objectOf(load->getPointerOperand())) : nullptr;
      if (!inner || !inner->hasMetadata(kReducedCopy)) {
        updates.push_back(update);
        return true;
      }
      std::optional<Copy> accesses = accessesOf(*inner);
      const llvm::DataLayout& layout = array.getDataLayout();
      return inner != &array && accesses &&
             inner->getAllocationSize(layout) == array.getAllocationSize(layout) &&
             add(*inner, *accesses);
    });
  }
};

// The original array's address, computed before `place`: the final merge's, less its offset.
llvm::Value* findOriginal(const Update& merge, llvm::Instruction& place) {
  llvm::Function& kernel = *place.getFunction();
  llvm::TargetLibraryInfoImpl known(kernel.getParent()->getTargetTriple());
  llvm::TargetLibraryInfo library(known);
  llvm::AssumptionCache assumptions(kernel);
  llvm::DominatorTree dominators(kernel);
  llvm::LoopInfo loops(dominators);
  llvm::ScalarEvolution evolution(kernel, library, assumptions, dominators, loops);
  const llvm::SCEV* from =
      evolution.getSCEV(llvm::cast<llvm::LoadInst>(merge.operand)->getPointerOperand());
  const llvm::SCEV* to = evolution.getSCEV(merge.address());
  if (from->getType() != to->getType()) return nullptr;
  const llvm::SCEV* start =
      evolution.getAddExpr(to, evolution.getNegativeSCEV(evolution.removePointerBase(from)));
  llvm::SCEVExpander expander(evolution, "original");
  if (!expander.isSafeToExpandAt(start, &place)) return nullptr;
  return expander.expandCodeFor(start, merge.address()->getType(), &place);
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

void build(const Table& table, llvm::Value* original, uint64_t bytes, llvm::Instruction& start,
           llvm::Instruction& end) {
  llvm::IRBuilder<> builder(&start);
  uint64_t element_bytes = table.element()->getIntegerBitWidth() / 8;
  uint64_t entries = bytes / element_bytes;
  if (entries * kWordBytes > kLargestTableBytes) entries = 0;
  llvm::Value* shared =
      addShared(*start.getModule(), llvm::ArrayType::get(builder.getInt32Ty(), entries),
                llvm::Align(kWordBytes), "table");
  auto call = [&](llvm::StringRef name, llvm::ArrayRef<llvm::Value*> more = {}) {
    std::vector<llvm::Value*> arguments = {
        shared, builder.getInt32(entries), original, builder.getInt32(element_bytes),
        builder.getInt32(static_cast<uint32_t>(table.operation()))};
    llvm::append_range(arguments, more);
    callRuntime(builder, name, builder.getVoidTy(), arguments);
  };
  call("__ferry_table_clear");
  for (const Update& update : table.updates) {
    builder.SetInsertPoint(update.store);
    bool subtracts = update.operation->getOpcode() == llvm::Instruction::Sub;
    llvm::Value* operand = subtracts ? builder.CreateNeg(update.operand) : update.operand;
    call("__ferry_table_update",
         {offsetInCopy(builder, update.address()),
          builder.CreateZExt(operand, builder.getInt64Ty()), builder.getInt32(!table.only_counts)});
    update.store->eraseFromParent();
  }
  builder.SetInsertPoint(&end);
  call("__ferry_table_flush");
  for (llvm::StoreInst* store : table.needless) store->eraseFromParent();
}

// A place that all threads pass once, before any update: the end of the last block that comes
// before both the reduction and every loop around an update.
llvm::Instruction& startOf(const Table& table, llvm::CallInst& reduction) {
  llvm::DominatorTree dominators(*reduction.getFunction());
  llvm::LoopInfo loops(dominators);
  llvm::BasicBlock* block = reduction.getParent();
  for (const Update& update : table.updates)
    block = dominators.findNearestCommonDominator(block, update.store->getParent());
  while (loops.getLoopFor(block)) block = dominators[block]->getIDom()->getBlock();
  return block == reduction.getParent() ? reduction : *block->getTerminator();
}

// With constant indices, a small array does better in registers.
bool isLargeOrIndexed(const ReductionItem& item, const Table& table) {
  return item.bytes > kWordBytes * abi::kSmallRecordWords ||
         llvm::any_of(table.updates, [](const Update& update) {
           return !llvm::isa<llvm::AllocaInst>(update.address()->stripInBoundsConstantOffsets());
         });
}

// Whether an entry grows by at most one in an iteration, and so cannot outgrow 32 bits.
bool onlyCounts(const Table& table, const StridedLoop& loop) {
  if (table.updates.size() != 1 || !loop.countFitsInt()) return false;
  const Update& update = table.updates.front();
  llvm::DominatorTree dominators(*loop.step->getFunction());
  llvm::LoopInfo loops(dominators);
  auto* amount = llvm::dyn_cast<llvm::ConstantInt>(update.operand);
  return amount && amount->isOne() && update.operation->getOpcode() == llvm::Instruction::Add &&
         loops.getLoopFor(update.store->getParent()) == loops.getLoopFor(loop.step->getParent());
}

bool shareTable(const ReductionItem& item, llvm::CallInst& reduction, const StridedLoop& loop) {
  auto* array = llvm::dyn_cast<llvm::AllocaInst>(item.data->stripPointerCasts());
  std::optional<Copy> copy = array ? accessesOf(*array) : std::nullopt;
  if (!copy) return false;
  Table table{.final_merge = copy->merges.front()};
  if (!table.add(*array, *copy) || !isLargeOrIndexed(item, table)) return false;
  table.only_counts = onlyCounts(table, loop);
  llvm::Instruction& start = startOf(table, reduction);
  llvm::Value* original = findOriginal(table.final_merge, start);
  if (original) build(table, original, item.bytes, start, reduction);
  return original != nullptr;
}

}  // namespace

void shareTables(const ReductionCall& reduction, const StridedLoop& loop, Context& context) {
  llvm::CallInst& call = reduction.call();
  for (auto [index, item] : llvm::enumerate(reduction.items())) {
    if (shareTable(item, call, loop)) {
      reduction.dropItem(index);
      context.remark(locationOf(call), fmt::format("the threads of a team share one table for an "
                                                   "array reduction of {} bytes",
                                                   item.bytes));
    } else if (item.bytes > kWordBytes * abi::kSmallRecordWords) {
      context.missed(locationOf(call),
                     fmt::format("each thread has its own copy of an array reduction of {} bytes: "
                                 "a team shares one only if the loop does nothing but +, &, | or ^ "
                                 "on 32- or 64-bit integers in it",
                                 item.bytes));
    }
  }
  if (llvm::all_of(reduction.items(), [](const ReductionItem& item) { return item.dropped(); }))
    replaceAndErase(call, llvm::ConstantInt::get(call.getType(), 0));
}

}  // namespace ferry::passes
