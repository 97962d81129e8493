// Takes each use of a pointer that the GPU might fault on, and puts a check before it.
//
// A simulated kernel shares the host's address space, so the hardware would let it follow any
// pointer. Each access looks its address up in the device's AccessTable instead, and asks the
// simulator when the table does not allow it.
#include "compiler/passes/sim/check_accesses.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/passes/sim/builder.h"

namespace ferry::passes::sim {
namespace {

using abi::sim::Access;
using abi::sim::AccessTable;
using abi::sim::Team;

bool staysInVariable(const llvm::Value* pointer, uint64_t bytes, const llvm::DataLayout& layout) {
  int64_t offset = 0;
  const llvm::Value* base = llvm::GetPointerBaseWithConstantOffset(pointer, offset, layout);
  uint64_t size = 0;
  if (const auto* local = llvm::dyn_cast<llvm::AllocaInst>(base))
    size = local->getAllocationSize(layout).value_or(llvm::TypeSize::getZero());
  else if (const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(base))
    size = layout.getTypeAllocSize(global->getValueType());
  return offset >= 0 && static_cast<uint64_t>(offset) + bytes <= size;
}

// AMD's hidden arguments and dispatch packet.
bool comesFromHardware(const llvm::Value* pointer) {
  const auto* source = llvm::dyn_cast<llvm::IntrinsicInst>(llvm::getUnderlyingObject(pointer));
  return source && source->getCalledFunction()->isTargetIntrinsic();
}

llvm::Value* tableForbids(Builder& builder, llvm::Value* address) {
  llvm::Type* word = builder.getInt64Ty();
  llvm::Value* table = builder.field(offsetof(Team, access), builder.getPtrTy());
  llvm::Value* leaf = builder.CreateAnd(builder.CreateLShr(address, AccessTable::kLeafShift),
                                        AccessTable::kLeaves - 1);
  llvm::Value* leaf_offset = builder.loadUnchecked(word, builder.CreateGEP(word, table, leaf));
  llvm::Value* granule = builder.CreateAnd(builder.CreateLShr(address, AccessTable::kGranuleShift),
                                           AccessTable::kLeafSize - 1);
  llvm::Value* entry = builder.CreatePtrAdd(builder.CreatePtrAdd(table, leaf_offset), granule);
  entry = builder.CreatePtrAdd(entry, builder.getInt64(offsetof(AccessTable, blank)));
  return builder.CreateIsNull(builder.loadUnchecked(builder.getInt8Ty(), entry));
}

// Null unless the pointer comes from a stack variable of a fixed size.
llvm::Value* leavesVariable(Builder& builder, llvm::Value* pointer, uint64_t bytes) {
  auto* local = llvm::dyn_cast<llvm::AllocaInst>(llvm::getUnderlyingObject(pointer));
  std::optional<llvm::TypeSize> size =
      local ? local->getAllocationSize(local->getDataLayout()) : std::nullopt;
  if (!size || *size < bytes) return nullptr;
  llvm::Value* offset = builder.CreateSub(builder.address(pointer), builder.address(local));
  return builder.CreateICmpUGT(offset, builder.getInt64(*size - bytes));
}

// The simulator's own first test, for loops over a private array that a pointer leads to.
llvm::Value* leavesStack(Builder& builder, llvm::Value* pointer, uint64_t bytes) {
  llvm::Type* word = builder.getInt64Ty();
  llvm::Value* offset =
      builder.CreateSub(builder.address(pointer), builder.field(offsetof(Team, stack_limit), word));
  llvm::Value* room = builder.CreateBinaryIntrinsic(
      llvm::Intrinsic::usub_sat, builder.field(offsetof(Team, stack_bytes), word),
      builder.getInt64(bytes));
  return builder.CreateICmpUGE(offset, room);
}

// Later lanes use the bytes that follow. The processor cannot see that pattern through the strides
// of the lanes before them.
void prefetchForNextLanes(Builder& builder, llvm::Value* pointer) {
  constexpr int64_t kBytesAhead = 128;
  llvm::Value* ahead = builder.CreatePtrAdd(builder.flat(pointer), builder.getInt64(kBytesAhead));
  llvm::Value *read = builder.getInt32(0), *outer_cache = builder.getInt32(2),
              *data = builder.getInt32(1);
  builder.CreateIntrinsic(llvm::Intrinsic::prefetch, {builder.getPtrTy()},
                          {ahead, read, outer_cache, data});
}

bool isLocal(const llvm::Value* pointer) {
  const llvm::Value* object = llvm::getUnderlyingObject(pointer);
  unsigned space = object->getType()->getPointerAddressSpace();
  return space == kSharedSpace || space == kPrivateSpace || llvm::isa<llvm::AllocaInst>(object);
}

void ask(Builder& builder, llvm::Value* pointer, llvm::Value* bytes, uint64_t alignment,
         Access access) {
  if (access != Access::Call && isLocal(pointer))
    access = access == Access::Write ? Access::WriteLocal : Access::ReadLocal;
  builder.call(Hook::Access,
               {builder.flat(pointer), builder.CreateZExtOrTrunc(bytes, builder.getInt64Ty()),
                builder.getInt32(alignment), builder.constant(access)});
}

class Checker {
 public:
  Checker(const llvm::Module& module, const abi::Arch& arch)
      : layout_(module.getDataLayout()), faults_on_misalignment_(arch.isa == abi::Isa::Nvptx) {}

  void check(llvm::Function& function) {
    llvm::DominatorTree dominators(function);
    llvm::LoopInfo loops(dominators);
    std::vector<llvm::Instruction*> instructions = instructionsIn<llvm::Instruction>(function);
    in_loops_.clear();
    for (llvm::Instruction* instruction : instructions)
      if (loops.getLoopFor(instruction->getParent())) in_loops_.insert(instruction);
    for (llvm::Instruction* instruction : instructions)
      if (!isSimulatorAccess(*instruction)) check(*instruction);
  }

 private:
  void check(llvm::Instruction& instruction) {
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction))
      checkScalar(*load, load->getType(), Access::Read);
    else if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction))
      checkScalar(*store, store->getValueOperand()->getType(), Access::Write);
    else if (auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction))
      checkScalar(*update, update->getType(), Access::Write);
    else if (auto* exchange = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&instruction))
      checkScalar(*exchange, exchange->getNewValOperand()->getType(), Access::Write);
    else if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction))
      checkCall(*call);
  }

  template <typename Instruction>
  void checkScalar(Instruction& instruction, llvm::Type* type, Access access) {
    llvm::Value* pointer = instruction.getPointerOperand();
    uint64_t bytes = layout_.getTypeStoreSize(type);
    uint64_t alignment = std::min({instruction.getAlign().value(), llvm::bit_floor(bytes), 16UL});
    if (!faults_on_misalignment_ && !instruction.isAtomic()) {
      alignment = 1;
      instruction.setAlignment(llvm::Align(1));  // or x86 might fault where the GPU does not
    }
    if (staysInVariable(pointer, bytes, layout_) || comesFromHardware(pointer)) return;

    Builder builder(instruction);
    auto continue_if = [&](llvm::Value* doubtful) {
      if (alignment > 1)
        doubtful = builder.CreateOr(doubtful, builder.CreateIsNotNull(builder.CreateAnd(
                                                  builder.address(pointer), alignment - 1)));
      builder.continueIfRarely(doubtful);
    };
    // Shared and private memory belong to one team or thread, so the table never has them.
    unsigned space = pointer->getType()->getPointerAddressSpace();
    bool repeats = in_loops_.contains(&instruction);
    if (llvm::Value* leaves = leavesVariable(builder, pointer, bytes)) {
      continue_if(leaves);
    } else {
      if (space != kSharedSpace && space != kPrivateSpace) {
        if (repeats) prefetchForNextLanes(builder, pointer);
        continue_if(tableForbids(builder, builder.address(pointer)));
      }
      if (repeats && (space == 0 || space == kPrivateSpace))
        continue_if(leavesStack(builder, pointer, bytes));
    }
    ask(builder, pointer, builder.getInt64(bytes), std::max(alignment, 1UL), access);
  }

  void checkRange(llvm::Instruction& instruction, llvm::Value* pointer, llvm::Value* bytes,
                  Access access) {
    auto* fixed = llvm::dyn_cast<llvm::ConstantInt>(bytes);
    if (fixed && staysInVariable(pointer, fixed->getZExtValue(), layout_)) return;
    Builder builder(instruction);
    ask(builder, pointer, bytes, 1, access);
  }

  void checkCall(llvm::CallBase& call) {
    auto size = [&](uint64_t bytes) {
      return llvm::ConstantInt::get(llvm::Type::getInt64Ty(call.getContext()), bytes);
    };
    if (auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&call))
      checkRange(call, copy->getRawSource(), copy->getLength(), Access::Read);
    if (auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(&call))
      checkRange(call, block->getRawDest(), block->getLength(), Access::Write);
    if (call.isIndirectCall()) checkRange(call, call.getCalledOperand(), size(1), Access::Call);
    for (unsigned i = 0; i < call.arg_size(); i++)
      if (llvm::Type* copied = call.getParamByValType(i))
        checkRange(call, call.getArgOperand(i), size(layout_.getTypeAllocSize(copied)),
                   Access::Read);
  }

  const llvm::DataLayout& layout_;
  bool faults_on_misalignment_;
  llvm::DenseSet<const llvm::Instruction*> in_loops_;
};

}  // namespace

void checkAccesses(llvm::Module& module, Context& context) {
  Checker checker(module, context.arch());
  for (llvm::Function& function : module)
    if (!function.isDeclaration()) checker.check(function);
}

}  // namespace ferry::passes::sim
