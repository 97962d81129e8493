// The loads and stores of a loop that runs on lanes. Neighbouring elements move as one vector.
// Others move one by one: before AVX-512 a gather instruction is no faster, and there is no
// scatter. Nor is it faster along rows, where each lane's address is in a register already.
#include "compiler/passes/cpu/regions/constructs.h"
#include "compiler/passes/cpu/vectors/independent_loops.h"
#include "compiler/passes/cpu/vectors/lane_body.h"
#include "compiler/passes/cpu/vectors/row_tiles.h"
#include "compiler/passes/cpu/vectors/vector_variants.h"

namespace ferry::passes::cpu {
namespace {

bool hasGatherAndScatter(const llvm::Instruction& access) {
  return vectorBytes(*access.getFunction()) >= 64;
}

// Address arithmetic with one varying input is nearly free in the general registers.
bool isCheapForEachLane(const llvm::Instruction& step, const LanePlan& plan) {
  using llvm::Instruction;
  auto varies = [&](const llvm::Value* operand) { return plan.isVarying(operand); };
  return llvm::isa<llvm::GetElementPtrInst, llvm::SExtInst, llvm::ZExtInst>(step) ||
         (llvm::is_contained({Instruction::Add, Instruction::Sub, Instruction::Shl},
                             step.getOpcode()) &&
          llvm::count_if(step.operand_values(), varies) == 1);
}

}  // namespace

llvm::Value* LaneBody::inLane(llvm::Value* original, unsigned lane) {
  if (!plan_.isVarying(original)) return scalar(original);
  auto& step = llvm::cast<llvm::Instruction>(*original);
  if (!isCheapForEachLane(step, plan_)) return builder_.CreateExtractElement(vector(&step), lane);
  llvm::Instruction* copy = step.clone();
  for (llvm::Use& operand : copy->operands()) operand.set(inLane(operand, lane));
  return builder_.Insert(copy);
}

// An idle lane gets a spare place on the stack, which costs less than a branch for each.
llvm::SmallVector<llvm::Value*> LaneBody::addressesOf(llvm::Instruction& access,
                                                      llvm::Value* mask) {
  llvm::Value *address = llvm::getLoadStorePointerOperand(&access), *chosen = nullptr;
  if (mask) {
    llvm::AllocaInst* spare = createLocal(*access.getFunction(), builder_.getInt64Ty(), "idle");
    spare->setAlignment(std::max(spare->getAlign(), llvm::getLoadStoreAlignment(&access)));
    markSharedByTeam(*spare);
    chosen =
        builder_.CreateSelect(mask, vector(address), builder_.CreateVectorSplat(lanes_, spare));
  }
  llvm::SmallVector<llvm::Value*> addresses;
  for (unsigned lane = 0; lane < lanes_; lane++) {
    if (chosen)
      addresses.push_back(builder_.CreateExtractElement(chosen, lane));
    else if (std::optional<int64_t> spacing = plan_.spacingOf(access))
      addresses.push_back(
          builder_.CreatePtrAdd(scalar(address), builder_.getInt64(*spacing * lane)));
    else
      addresses.push_back(inLane(address, lane));
  }
  return addresses;
}

// Returns false if the load is in no tile.
bool LaneBody::emitWithNeighbours(llvm::LoadInst& load) {
  if (vectors_.contains(&load)) return true;
  Tile tile =
      tileFrom(load, plan_, [&](llvm::LoadInst* other) { return vectors_.contains(other); });
  if (tile.empty() || lanes_ < tile.size()) return false;
  llvm::SmallVector<llvm::Value*> addresses = addressesOf(load, nullptr);
  for (llvm::Value*& address : addresses)
    address = builder_.CreateConstGEP1_64(load.getType(), address,
                                          tile.begin() - llvm::find(tile, &load));
  for (auto [member, all] : llvm::zip(tile, emitTile(builder_, tile, addresses)))
    define(member, builder_.CreateExtractElement(all, uint64_t{0}), all);
  return true;
}

void LaneBody::emitLoad(llvm::LoadInst& load, llvm::Value* mask) {
  if (!mask && emitWithNeighbours(load)) return;
  llvm::Type* type = widen(load.getType());
  llvm::Value *address = load.getPointerOperand(), *all = llvm::PoisonValue::get(type);
  if (plan_.isConsecutive(load) && mask)
    all = builder_.CreateMaskedLoad(type, scalar(address), load.getAlign(), mask);
  else if (plan_.isConsecutive(load))
    all = builder_.CreateAlignedLoad(type, scalar(address), load.getAlign());
  else if (hasGatherAndScatter(load) && (mask || stepAlongRow(load, plan_) == 0))
    all = builder_.CreateMaskedGather(type, vector(address), load.getAlign(), mask);
  else
    for (auto [lane, own] : llvm::enumerate(addressesOf(load, mask)))
      all = builder_.CreateInsertElement(
          all, builder_.CreateAlignedLoad(load.getType(), own, load.getAlign()), lane);
  define(&load, builder_.CreateExtractElement(all, uint64_t{0}), all);
}

void LaneBody::emitStore(llvm::StoreInst& store, llvm::Value* mask) {
  llvm::Value *address = store.getPointerOperand(), *value = vector(store.getValueOperand());
  bool to_one_place = !plan_.isVarying(address);  // and so seldom, which a branch predicts
  if (!plan_.isConsecutive(store) && (hasGatherAndScatter(store) || to_one_place)) {
    builder_.CreateMaskedScatter(value, vector(address), store.getAlign(), mask);
  } else if (!plan_.isConsecutive(store)) {
    for (auto [lane, own] : llvm::enumerate(addressesOf(store, mask)))
      builder_.CreateAlignedStore(builder_.CreateExtractElement(value, lane), own,
                                  store.getAlign());
  } else if (mask) {
    builder_.CreateMaskedStore(value, scalar(address), store.getAlign(), mask);
  } else if (streaming_) {
    llvm::Metadata* yes = llvm::ConstantAsMetadata::get(builder_.getInt32(1));
    builder_.CreateAlignedStore(value, scalar(address), llvm::Align(kCacheLineBytes))
        ->setMetadata(llvm::LLVMContext::MD_nontemporal,
                      llvm::MDNode::get(store.getContext(), yes));
  } else {
    builder_.CreateAlignedStore(value, scalar(address), store.getAlign());
  }
}

}  // namespace ferry::passes::cpu
