#include "compiler/passes/cpu/vectors/lane_arrays.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/passes/context.h"
#include "compiler/passes/cpu/loops/loop_cost.h"
#include "compiler/passes/cpu/loops/loop_tags.h"
#include "compiler/passes/cpu/loops/spread_loops.h"
#include "compiler/passes/cpu/vectors/independent_loops.h"

namespace ferry::passes::cpu {
namespace {

// For one lane. Eight of these are the size of the first cache.
constexpr uint64_t kMostBytes = 4 << 10;
constexpr uint64_t kMostElementsOfBlock = 64;

// All that takes the variable's address or that of a part, other than to find a part.
llvm::SetVector<llvm::Instruction*> usersOf(llvm::AllocaInst& variable) {
  llvm::SetVector<llvm::Instruction*> users;
  llvm::SmallVector<llvm::Value*> addresses = {&variable};
  while (!addresses.empty()) {
    for (llvm::User* user : addresses.pop_back_val()->users()) {
      if (llvm::isa<llvm::GetElementPtrInst>(user))
        addresses.push_back(user);
      else
        users.insert(llvm::cast<llvm::Instruction>(user));
    }
  }
  return users;
}

bool isPlainAccess(const llvm::Instruction& user, const llvm::AllocaInst& variable) {
  const auto* store = llvm::dyn_cast<llvm::StoreInst>(&user);
  return llvm::isa<llvm::LoadInst, llvm::StoreInst>(user) && !user.isAtomic() &&
         !user.isVolatile() &&
         !(store && llvm::getUnderlyingObject(store->getValueOperand(), 0) == &variable);
}

bool startsLife(const llvm::Instruction* user) {
  const auto* marker = llvm::dyn_cast<llvm::IntrinsicInst>(user);
  return marker && marker->getIntrinsicID() == llvm::Intrinsic::lifetime_start;
}

bool isInIterations(const llvm::Loop* loop) {
  while (loop && !hasTag(*loop, kIterationsTag) && !hasTag(*loop, kRemainderTag))
    loop = loop->getParentLoop();
  return loop != nullptr;
}

// An array of a private clause lives as long as the piece. If only the versions of the piece's loop
// touch it, no iteration can know that it is not the first, and so each must fill it for itself.
bool belongsToIteration(const llvm::SetVector<llvm::Instruction*>& users, const llvm::Loop& loop) {
  if (llvm::any_of(users, [&](auto* user) { return startsLife(user) && loop.contains(user); }))
    return true;
  llvm::Function& function = *loop.getHeader()->getParent();
  if (!function.hasFnAttribute(kPieceAttribute) || function.hasFnAttribute(kNestedPieceAttribute))
    return false;
  llvm::DominatorTree dominators(function);
  llvm::LoopInfo loops(dominators);
  return llvm::all_of(users, [&](llvm::Instruction* user) {
    return user->isLifetimeStartOrEnd() || isInIterations(loops.getLoopFor(user->getParent()));
  });
}

// Returns whether it could.
bool expandBlock(llvm::MemIntrinsic& block, llvm::Type* element) {
  uint64_t size = block.getDataLayout().getTypeAllocSize(element).getFixedValue();
  auto* length = llvm::dyn_cast<llvm::ConstantInt>(block.getLength());
  auto* fill = llvm::dyn_cast<llvm::MemSetInst>(&block);
  auto* copy = llvm::dyn_cast<llvm::MemCpyInst>(&block);
  if (!length || block.isVolatile() || length->getZExtValue() % size != 0 ||
      length->getZExtValue() / size > kMostElementsOfBlock ||
      !(copy ||
        (fill && llvm::PatternMatch::match(fill->getValue(), llvm::PatternMatch::m_Zero()))))
    return false;
  llvm::IRBuilder<> builder(&block);
  for (uint64_t offset = 0; offset < length->getZExtValue(); offset += size) {
    auto at = [&](llvm::Value* start) {
      return builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), start, offset);
    };
    llvm::Value* value = llvm::Constant::getNullValue(element);
    if (copy)
      value =
          builder.CreateAlignedLoad(element, at(copy->getRawSource()),
                                    commonAlignment(copy->getSourceAlign().valueOrOne(), offset));
    builder.CreateAlignedStore(value, at(block.getRawDest()),
                               commonAlignment(block.getDestAlign().valueOrOne(), offset));
  }
  block.eraseFromParent();
  return true;
}

// Whether the offset is a whole number of elements, as it is unless the program puns types.
bool reachesWholeElement(const llvm::Instruction& access, uint64_t size) {
  const llvm::Value* address = llvm::getLoadStorePointerOperand(&access);
  if (llvm::getLoadStoreAlignment(&access).value() >= size) return true;
  while (const auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(address)) {
    llvm::SmallMapVector<llvm::Value*, llvm::APInt, 4> scales;
    llvm::APInt fixed(64, 0);
    if (!step->collectOffset(access.getDataLayout(), 64, scales, fixed) || fixed.urem(size) != 0 ||
        llvm::any_of(scales, [&](auto& scale) { return scale.second.urem(size) != 0; }))
      return false;
    address = step->getPointerOperand();
  }
  return true;
}

}  // namespace

LaneArrays::LaneArrays(llvm::Loop& loop) {
  std::vector<llvm::AllocaInst*> variables;
  for (llvm::Instruction& instruction : llvm::instructions(*loop.getHeader()->getParent()))
    if (auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction))
      if (!isSharedByTeam(*variable)) variables.push_back(variable);
  for (llvm::AllocaInst* variable : variables)
    if (obstacle_.empty()) obstacle_ = add(*variable, loop);
}

std::string LaneArrays::add(llvm::AllocaInst& array, const llvm::Loop& loop) {
  llvm::SetVector<llvm::Instruction*> users = usersOf(array);
  llvm::Instruction *writer = nullptr, *model = nullptr;
  for (llvm::Instruction* user : users) {
    if (user->isLifetimeStartOrEnd() || llvm::isa<llvm::ICmpInst>(user)) continue;
    auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(user);
    if (!block && !isPlainAccess(*user, array))
      return nameOfLine(*user) + " keeps or passes on the address of a private variable";
    if (!loop.contains(user)) continue;
    if (!block) model = user;
    if (block ? llvm::getUnderlyingObject(block->getRawDest(), 0) == &array
              : llvm::isa<llvm::StoreInst>(user))
      writer = user;
  }
  if (!writer) return {};
  std::string writes = nameOfLine(*writer) + " writes to a private array";
  if (!model || !array.isStaticAlloca() || !belongsToIteration(users, loop)) return writes;
  bytes_ += array.getAllocationSize(array.getDataLayout())->getFixedValue();
  if (bytes_ > kMostBytes) return writes + ", and they are too large for a copy in each lane";

  uint64_t size = bytesOf(*model);
  for (llvm::Instruction* user : users)
    if (auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(user); block && loop.contains(block))
      if (!expandBlock(*block, llvm::getLoadStoreType(model))) return writes;
  for (llvm::Instruction* user : usersOf(array)) {
    if (!loop.contains(user) || !isPlainAccess(*user, array)) continue;
    if (bytesOf(*user) != size || array.getAlign().value() < size ||
        !reachesWholeElement(*user, size))
      return writes + " with parts of different sizes";
    accesses_[user] = &array;
  }
  return {};
}

unsigned LaneArrays::elementsToPickFrom(const llvm::Instruction& access) const {
  constexpr uint64_t kMostElements = 16;
  const llvm::AllocaInst* array = arrayOf(access);
  if (!array) return 0;
  uint64_t elements =
      array->getAllocationSize(access.getDataLayout())->getFixedValue() / bytesOf(access);
  return elements <= kMostElements ? elements : 0;
}

}  // namespace ferry::passes::cpu
