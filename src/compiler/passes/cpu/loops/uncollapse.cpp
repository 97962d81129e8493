// Takes a loop that divides its counter, and gives a loop over rows with the divisions done once a
// row.
//
// collapse numbers a nest's iterations with one counter, and each iteration divides that to find
// its loop variables. This pass cuts a range of the counter into rows over which every quotient
// stays the same. Within a row a remainder is a counter itself, and so addresses are consecutive
// again. It knows nothing of either front end's formulas, and also serves loops that divide by
// hand.
#include "compiler/passes/cpu/loops/uncollapse.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/passes/common/editing.h"
#include "compiler/passes/common/optimize.h"
#include "compiler/passes/cpu/loops/loop_tags.h"

namespace ferry::passes::cpu {
namespace {

using namespace llvm::PatternMatch;

// Shorter rows would cost more than dividing by a constant does.
constexpr uint64_t kShortestRow = 8;

// `for (; counter < bound; counter++)` or with <=, not yet rotated.
struct CountedLoop {
  llvm::Loop* loop;
  llvm::PHINode* counter;
  llvm::Value* bound;
  bool inclusive;
  llvm::BasicBlock* body;  // its first block
};

std::optional<CountedLoop> recognize(llvm::Loop& loop) {
  llvm::BasicBlock *header = loop.getHeader(), *latch = loop.getLoopLatch();
  llvm::BasicBlock *body = nullptr, *exit = nullptr;
  llvm::Value *left = nullptr, *bound = nullptr;
  llvm::CmpPredicate test;
  bool changed = false;
  if (!latch || latch->getSingleSuccessor() != header ||
      !match(header->getTerminator(),
             m_Br(m_OneUse(m_ICmp(test, m_Value(left), m_Value(bound))), body, exit)) ||
      loop.contains(exit) || body->getSinglePredecessor() != header ||
      !loop.makeLoopInvariant(bound, changed))
    return std::nullopt;
  auto* counter = llvm::dyn_cast<llvm::PHINode>(left);
  if (!counter || counter->getParent() != header ||
      header->getFirstNonPHIIt()->getNextNode() != header->getTerminator() ||
      !match(counter->getIncomingValueForBlock(latch), m_Add(m_Specific(counter), m_One())) ||
      !(llvm::ICmpInst::isLE(test) || llvm::ICmpInst::isLT(test)))
    return std::nullopt;
  return CountedLoop{&loop, counter, bound, llvm::ICmpInst::isLE(test), body};
}

bool cutsRows(const llvm::Instruction& division) {
  const llvm::APInt* divisor = nullptr;
  return division.isIntDivRem() &&
         !(match(division.getOperand(1), m_APInt(divisor)) && divisor->slt(kShortestRow));
}

bool dividesCounter(const CountedLoop& counted) {
  return llvm::any_of(*counted.body, [&](const llvm::Instruction& instruction) {
    return cutsRows(instruction) && instruction.getOperand(0) == counted.counter;
  });
}

class Rows {
 public:
  explicit Rows(const CountedLoop& counted)
      : counted_(counted), latch_(counted.loop->getLoopLatch()), setup_(latch_->getContext()) {}

  void build() {
    nest();
    length_ = setup_.CreateSub(counted_.bound, counted_.counter);
    if (counted_.inclusive) length_ = setup_.CreateAdd(length_, constant(*length_, 1));
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(*counted_.body)) {
      if (llvm::isa<llvm::PHINode>(instruction)) continue;
      // What follows a call that may not return must not be computed before it.
      if (!instruction.willReturn()) break;
      simplify(instruction);
    }
    closeRow();
  }

 private:
  static llvm::Value* constant(const llvm::Value& like, uint64_t value) {
    return llvm::ConstantInt::get(like.getType(), value);
  }

  // The old header goes on as that of the loop over rows, and the body heads the loop over a row.
  void nest() {
    llvm::BasicBlock *header = counted_.loop->getHeader(), *body = counted_.body;
    llvm::DominatorTree dominators(*header->getParent());
    llvm::IRBuilder<> builder(body, body->begin());
    llvm::SmallVector<std::pair<llvm::PHINode*, llvm::PHINode*>> pairs;
    for (llvm::PHINode& outer : header->phis()) {
      llvm::PHINode* inner = builder.CreatePHI(outer.getType(), 2);
      outer.replaceUsesWithIf(inner, [&](llvm::Use& use) {
        return dominators.dominates(llvm::BasicBlockEdge(header, body), use);
      });
      pairs.emplace_back(&outer, inner);
      if (&outer == counted_.counter) starts_[inner] = &outer;
    }
    row_ = llvm::BasicBlock::Create(header->getContext(), "row", header->getParent(), body);
    header->getTerminator()->replaceSuccessorWith(body, row_);
    setup_.SetInsertPoint(llvm::IRBuilder<>(row_).CreateBr(body));
    for (auto [outer, inner] : pairs) {
      inner->addIncoming(outer, row_);
      inner->addIncoming(outer->getIncomingValueForBlock(latch_), latch_);
    }
  }

  void closeRow() {
    llvm::Instruction* back = latch_->getTerminator();
    llvm::IRBuilder<> builder(back);
    llvm::Value* done = builder.CreateNUWAdd(countFrom(constant(*length_, 0), Range::Unsigned),
                                             constant(*length_, 1));
    builder.CreateCondBr(builder.CreateICmpEQ(done, length_), back->getSuccessor(0), counted_.body)
        ->copyMetadata(*back, {llvm::LLVMContext::MD_loop});
    back->eraseFromParent();
    // A latch of its own keeps the row's tags off the loop over rows.
    llvm::BasicBlock* header = counted_.loop->getHeader();
    auto* next = llvm::BasicBlock::Create(header->getContext(), "next_row", header->getParent());
    builder.SetInsertPoint(next);
    llvm::Value* next_start = builder.CreateAdd(counted_.counter, length_);
    builder.CreateBr(header);
    latch_->getTerminator()->replaceSuccessorWith(header, next);
    header->replacePhiUsesWith(latch_, next);
    counted_.counter->setIncomingValueForBlock(next, next_start);
  }

  enum class Range { Unsigned, Signed, Both };

  // A new counter, which is known to stay within the range for the length of the row.
  llvm::Value* countFrom(llvm::Value* start, Range range) {
    llvm::IRBuilder<> builder(counted_.body, counted_.body->begin());
    llvm::PHINode* counter = builder.CreatePHI(start->getType(), 2, "column");
    builder.SetInsertPoint(latch_->getTerminator());
    counter->addIncoming(start, row_);
    counter->addIncoming(builder.CreateAdd(counter, constant(*start, 1), "", range != Range::Signed,
                                           range != Range::Unsigned),
                         latch_);
    starts_[counter] = start;
    return counter;
  }

  bool isFixed(const llvm::Value* value) const {
    const auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
    return !instruction || !counted_.loop->contains(instruction);
  }

  void limitLength(llvm::Value* most) {
    length_ = setup_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, length_,
                                           setup_.CreateZExt(most, length_->getType()));
  }

  void simplify(llvm::Instruction& instruction) {
    if (!llvm::isa<llvm::BinaryOperator, llvm::CastInst, llvm::CmpInst, llvm::SelectInst>(
            instruction) ||
        !instruction.getType()->isIntegerTy())
      return;
    if (llvm::all_of(instruction.operand_values(), [&](llvm::Value* one) { return isFixed(one); }))
      return instruction.moveBefore(setup_.GetInsertPoint());
    llvm::Value* start = starts_.lookup(instruction.getOperand(0));
    if (llvm::isa<llvm::TruncInst>(instruction) && start && instruction.getType()->isIntegerTy(32))
      return simplifyNarrowing(instruction, start);
    if (llvm::isa<llvm::SExtInst>(instruction) && start && start->getType()->isIntegerTy(32))
      return widenNeighbour(instruction);
    if (!llvm::isa<llvm::BinaryOperator>(instruction)) return;
    llvm::Value* other = instruction.getOperand(1);
    if (!start && instruction.getOpcode() == llvm::Instruction::Add)
      start = starts_.lookup(other), other = instruction.getOperand(0);
    if (!start || !isFixed(other)) return;
    if (instruction.getOpcode() == llvm::Instruction::Add)
      starts_[&instruction] = setup_.CreateAdd(start, other);
    else if (instruction.getOpcode() == llvm::Instruction::Sub)
      simplifyDifference(instruction, setup_.CreateSub(start, other));
    else if (cutsRows(instruction))
      simplifyDivision(instruction, start, other);
  }

  // The subscript i - 1 is widened before it is added up. LLVM would merge its constants in 32
  // bits,
  // and in doing so forget that it cannot wrap.
  static void widenNeighbour(llvm::Instruction& widening) {
    llvm::Value* base = widening.getOperand(0);
    int64_t distance = 0;
    for (llvm::Value* inner = nullptr;; base = inner) {
      const llvm::APInt* step = nullptr;
      if (match(base, m_NSWAdd(m_Value(inner), m_APInt(step))))
        distance += step->getSExtValue();
      else if (match(base, m_NSWSub(m_Value(inner), m_APInt(step))))
        distance -= step->getSExtValue();
      else
        break;
    }
    llvm::IRBuilder<> builder(&widening);
    widening.replaceAllUsesWith(
        builder.CreateNSWAdd(builder.CreateSExt(base, widening.getType()),
                             llvm::ConstantInt::getSigned(widening.getType(), distance)));
  }

  // Clang's way to write a remainder. As a counter it keeps its promise not to wrap.
  void simplifyDifference(llvm::Instruction& difference, llvm::Value* start) {
    if (!difference.hasNoSignedWrap() || llvm::isa<llvm::Constant>(difference.getOperand(1))) {
      starts_[&difference] = start;
      return;
    }
    replaceAndErase(difference, countFrom(start, Range::Signed));
  }

  // Where an operand is negative or the dividend could wrap, each row is one iteration.
  void simplifyDivision(llvm::Instruction& division, llvm::Value* start, llvm::Value* divisor) {
    using Op = llvm::Instruction;
    bool is_signed = division.getOpcode() == Op::SDiv || division.getOpcode() == Op::SRem;
    llvm::Value* remainder = setup_.CreateBinOp(is_signed ? Op::SRem : Op::URem, start, divisor);
    llvm::Value* room = setup_.CreateSub(divisor, remainder);
    llvm::Value* end = setup_.CreateAdd(start, room);
    llvm::Value* signs = is_signed ? setup_.CreateOr({divisor, start, end}) : divisor;
    llvm::Value* regular =
        setup_.CreateAnd(setup_.CreateIsNotNeg(signs), setup_.CreateICmpUGT(end, start));
    limitLength(setup_.CreateSelect(regular, room, constant(*room, 1)));
    bool quotient = division.getOpcode() == Op::SDiv || division.getOpcode() == Op::UDiv;
    replaceAndErase(division,
                    quotient ? setup_.CreateBinOp(is_signed ? Op::SDiv : Op::UDiv, start, divisor)
                             : countFrom(remainder, Range::Both));
  }

  // An int loop variable in a 64-bit nest. The row ends before it would wrap either way.
  void simplifyNarrowing(llvm::Instruction& narrowing, llvm::Value* start) {
    llvm::Value* narrow = setup_.CreateTrunc(start, narrowing.getType());
    bool may_wrap = !narrowing.hasNoSignedWrap();
    if (may_wrap)
      limitLength(setup_.CreateSub(setup_.getInt32(1U << 31), setup_.CreateAnd(narrow, INT32_MAX)));
    replaceAndErase(narrowing, countFrom(narrow, may_wrap ? Range::Both : Range::Signed));
  }

  const CountedLoop& counted_;
  llvm::BasicBlock* latch_;
  llvm::BasicBlock* row_ = nullptr;  // runs once a row
  llvm::IRBuilder<> setup_;
  llvm::Value* length_ = nullptr;
  // For each value that grows by one an iteration, what it is at the start of the row.
  llvm::DenseMap<llvm::Value*, llvm::Value*> starts_;
};

}  // namespace

void uncollapseLoops(llvm::Module& module, Context& context) {
  for (llvm::Function& function : module) {
    if (function.isDeclaration() || taggedHeaders(function, kIterationsTag).empty()) continue;
    runLlvmPasses(function, context, "sroa,early-cse,simplifycfg,loop-simplify");
    for (llvm::BasicBlock* header : taggedHeaders(function, kIterationsTag)) {
      llvm::DominatorTree dominators(function);
      llvm::LoopInfo loops(dominators);
      std::optional<CountedLoop> counted = recognize(*loops.getLoopFor(header));
      if (!counted || !dividesCounter(*counted)) continue;
      context.remark(locationOf(*header->getTerminator()), "collapsed loop turned back into rows");
      Rows(*counted).build();
    }
  }
}

}  // namespace ferry::passes::cpu
