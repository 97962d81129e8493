// Takes the vectors of bits that a function combines or carries from block to block, and keeps them
// as integers as wide as the data that they pick from. Before AVX-512 a comparison gives such
// integers and a blend takes them, but LLVM packs a mask into bytes at the end of a block, and
// unpacks it in five steps at each use:
//
//   before:  m = a < b;                 ->    w = sext(a < b);
//   loop:    x = m ? y : z;                   x = w < 0 ? y : z;
#include "compiler/passes/cpu/vectors/wide_masks.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/passes/common/optimize.h"
#include "compiler/passes/cpu/vectors/vector_variants.h"

namespace ferry::passes::cpu {
namespace {

using Masks = llvm::SetVector<llvm::Instruction*>;

bool isMask(const llvm::Value* value) {
  return llvm::isa<llvm::Instruction>(value) && value->getType()->isVectorTy() &&
         value->getType()->isIntOrIntVectorTy(1);
}

// The masks that are made from one another, and the width of the reals or else of the integers that
// they compare and pick from.
std::pair<Masks, unsigned> familyOf(llvm::Instruction& first) {
  Masks family;
  family.insert(&first);
  unsigned real_bits = 0, other_bits = 8;
  auto meet = [&](llvm::Value* value) {
    if (isMask(value)) {
      family.insert(llvm::cast<llvm::Instruction>(value));
    } else if (llvm::Type* type = value->getType(); type->isVectorTy()) {
      unsigned& bits = type->isFPOrFPVectorTy() ? real_bits : other_bits;
      bits = std::max(bits, type->isPtrOrPtrVectorTy() ? 64 : type->getScalarSizeInBits());
    }
  };
  for (size_t index = 0; index < family.size(); index++) {
    llvm::Instruction* mask = family[index];
    llvm::for_each(mask->operand_values(), meet);
    llvm::for_each(mask->users(), meet);
  }
  return {family, std::min(real_bits != 0 ? real_bits : other_bits, 64U)};
}

class Widener {
 public:
  explicit Widener(unsigned bits) : bits_(bits) {}

  void widen(const Masks& family) {
    std::vector<llvm::Use*> uses;
    for (llvm::Instruction* mask : family)
      for (llvm::Use& use : mask->uses()) uses.push_back(&use);
    for (llvm::Use* use : uses) {
      auto* user = llvm::cast<llvm::Instruction>(use->getUser());
      bool is_at_hand = llvm::isa<llvm::CmpInst>(use->get()) &&
                        llvm::cast<llvm::Instruction>(use->get())->getParent() == user->getParent();
      if (!isMask(user) && !is_at_hand)
        use->set(llvm::IRBuilder<>(user).CreateIsNeg(wideForm(use->get())));
    }
  }

 private:
  llvm::Value* wideForm(llvm::Value* mask) {
    llvm::Type* type = mask->getType()->getWithNewBitWidth(bits_);
    if (auto* constant = llvm::dyn_cast<llvm::Constant>(mask))
      return llvm::ConstantFoldCastOperand(llvm::Instruction::SExt, constant, type,
                                           llvm::DataLayout());
    if (llvm::Value* known = wide_.lookup(mask)) return known;
    if (auto* phi = llvm::dyn_cast<llvm::PHINode>(mask)) {
      llvm::PHINode* wide = llvm::IRBuilder<>(phi).CreatePHI(type, 2);
      wide_[phi] = wide;
      for (auto [value, from] : llvm::zip(phi->incoming_values(), phi->blocks()))
        wide->addIncoming(wideForm(value), from);
      return wide;
    }
    llvm::Value* wide = compute(llvm::cast<llvm::Instruction>(*mask), type);
    return wide_.try_emplace(mask, wide).first->second;
  }

  llvm::Value* compute(llvm::Instruction& mask, llvm::Type* type) {
    using namespace llvm::PatternMatch;
    llvm::Value *one = nullptr, *other = nullptr;
    bool is_and = match(&mask, m_LogicalAnd(m_Value(one), m_Value(other)));
    bool is_or = !is_and && match(&mask, m_LogicalOr(m_Value(one), m_Value(other)));
    bool is_logic = is_and || is_or || match(&mask, m_Xor(m_Value(one), m_Value(other)));
    if (is_logic) one = wideForm(one), other = wideForm(other);
    llvm::IRBuilder<> builder(mask.getNextNode());
    if (is_logic) {
      if (llvm::isa<llvm::SelectInst>(mask)) other = builder.CreateFreeze(other);
      return is_and  ? builder.CreateAnd(one, other)
             : is_or ? builder.CreateOr(one, other)
                     : builder.CreateXor(one, other);
    }
    llvm::Value* bit = llvm::getSplatValue(&mask);
    if (!bit) return builder.CreateSExt(&mask, type);
    return builder.CreateVectorSplat(llvm::cast<llvm::VectorType>(type)->getElementCount(),
                                     builder.CreateSExt(bit, type->getScalarType()));
  }

  unsigned bits_;
  llvm::DenseMap<llvm::Value*, llvm::Value*> wide_;
};

}  // namespace

void widenMasks(llvm::Module& module, Context& context) {
  for (llvm::Function& function : module) {
    auto is_mask = [](const llvm::Argument& parameter) {
      return parameter.getType()->isVectorTy() && parameter.getType()->isIntOrIntVectorTy(1);
    };
    if (vectorBytes(function) == 0 || vectorBytes(function) >= 64 ||
        llvm::any_of(function.args(), is_mask))
      continue;
    llvm::DenseSet<llvm::Instruction*> seen;
    std::vector<std::pair<Masks, unsigned>> families;
    for (llvm::Instruction& instruction : llvm::instructions(function))
      if (isMask(&instruction) && !seen.contains(&instruction))
        seen.insert_range(families.emplace_back(familyOf(instruction)).first);
    for (const auto& [family, bits] : families) Widener(bits).widen(family);
    if (!families.empty()) runLlvmPasses(function, context, "adce");
  }
}

}  // namespace ferry::passes::cpu
