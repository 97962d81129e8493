#include "compiler/passes/cpu/blocks/thread_index.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>

namespace ferry::passes::cpu {

std::optional<RowUse> asRowUse(const llvm::Value& value, const Stretches& stretches) {
  using namespace llvm::PatternMatch;
  using Op = llvm::Instruction;
  constexpr uint64_t kShortestRow = 4;
  uint64_t length = 0, size = 0;
  if (!match(&stretches.size(), m_ConstantInt(size)) ||
      !match(&value,
             m_BinOp(m_ZExtOrSExtOrSelf(m_Specific(&stretches.thread())), m_ConstantInt(length))))
    return std::nullopt;
  unsigned operation = llvm::cast<Op>(value).getOpcode();
  if (operation == Op::AShr || operation == Op::LShr)
    length = uint64_t{1} << (length % 64);
  else if (operation == Op::And && llvm::isMask_64(length))
    length++;
  else if (!Op::isIntDivRem(operation))
    return std::nullopt;
  if (length < kShortestRow || size % length != 0) return std::nullopt;
  return RowUse{static_cast<uint32_t>(length),
                operation == Op::SRem || operation == Op::URem || operation == Op::And};
}

Threads allInRows(const Stretches& stretches, uint32_t length) {
  auto& size = llvm::cast<llvm::ConstantInt>(stretches.size());
  auto up_to = [&](uint64_t end) {
    return ThreadRange{llvm::ConstantInt::get(size.getType(), 0),
                       llvm::ConstantInt::get(size.getType(), end)};
  };
  return {length, up_to(length), up_to(size.getZExtValue() / length)};
}

bool TeamValues::contains(llvm::Value* value) const {
  return stretches.isTeamValue(value) && !varying.contains(llvm::dyn_cast<llvm::PHINode>(value));
}

std::optional<ThreadIndex> TeamValues::asThreadIndex(llvm::Value* value, bool is_signed) const {
  using Op = llvm::Instruction;
  ThreadIndex index{is_signed};
  auto is_positive = [&](llvm::Value* one) {
    return llvm::isKnownNonNegative(one, stretches.function().getDataLayout());
  };
  while (value != &stretches.thread()) {
    index.row_use = asRowUse(*value, stretches);
    if (index.row_use) break;
    auto* step = llvm::dyn_cast<llvm::Instruction>(value);
    if (!step) return std::nullopt;
    if (llvm::isa<llvm::SExtInst, llvm::ZExtInst>(step)) {
      value = step->getOperand(0);
      if (llvm::isa<llvm::SExtInst>(step) != is_signed && !is_positive(value)) return std::nullopt;
      continue;
    }
    bool adds = step->getOpcode() == Op::Add;
    if (!adds && step->getOpcode() != Op::Sub) return std::nullopt;
    llvm::Value* term = step->getOperand(1);
    value = step->getOperand(0);
    if (adds && contains(value)) std::swap(value, term);
    bool exact =
        is_signed ? step->hasNoSignedWrap()
                  : step->hasNoUnsignedWrap() || (adds && is_positive(value) && is_positive(term));
    if (!exact || !contains(term)) return std::nullopt;
    (adds ? index.added : index.subtracted).push_back(term);
  }
  return index;
}

}  // namespace ferry::passes::cpu
