// These three passes take the loops that the vectorisers have left as they were, and give the same
// loops with fewer instructions in each iteration, or with their input fetched ahead. Such loops, a
// histogram for one, are otherwise slower than the same code on the host. The header describes
// each.
#include "compiler/passes/cpu/loops/scalar_loops.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ScalarEvolutionNormalization.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "compiler/passes/common/runtime_calls.h"
#include "compiler/passes/cpu/loops/loop_cost.h"
#include "compiler/passes/cpu/loops/loop_tags.h"
#include "compiler/passes/cpu/vectors/vector_variants.h"

namespace ferry::passes::cpu {
namespace {

using namespace llvm::PatternMatch;

constexpr size_t kShortLoop = 24;
constexpr unsigned kCopies = 8;
constexpr unsigned kAlignment = 32;  // keeps the shortest loops within one line of code
constexpr char kShortTag[] = "ferry.short";

void prefetchInput(const llvm::Loop& loop, llvm::ScalarEvolution& evolution) {
  for (llvm::Instruction& instruction : *loop.getHeader()) {
    auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
    const auto* series =
        load ? llvm::dyn_cast<llvm::SCEVAddRecExpr>(evolution.getSCEV(load->getPointerOperand()))
             : nullptr;
    if (!series || series->getLoop() != &loop || !evolution.isKnownPositive(series->getOperand(1)))
      continue;
    llvm::IRBuilder<> builder(load);
    prefetchAhead(builder, load->getPointerOperand());
    return;
  }
}

void prefetch(llvm::IRBuilder<>& builder, llvm::Value* address) {
  // For reading, into every level of the data cache.
  builder.CreateIntrinsic(builder.getVoidTy(), llvm::Intrinsic::prefetch,
                          {address, builder.getInt32(0), builder.getInt32(3), builder.getInt32(1)});
}

// In a grid-stride loop a team reads a kilobyte or two and then jumps, which the processor does not
// foresee. Returns whether the loop over the threads now fetches what its next run will read.
bool prefetchNextTrip(const llvm::Loop& loop, llvm::ScalarEvolution& evolution) {
  constexpr int kLineBytes = 64, kPageBytes = 4096;
  if (!loop.isInnermost() || !loop.getParentLoop() || !loop.getLoopPredecessor()) return false;
  llvm::Instruction* before = loop.getLoopPredecessor()->getTerminator();
  llvm::SCEVExpander expander(evolution, "jump");
  std::vector<const llvm::SCEV*> fetched;
  for (llvm::Instruction& instruction : *loop.getHeader()) {
    auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
    const auto* series =
        load ? llvm::dyn_cast<llvm::SCEVAddRecExpr>(evolution.getSCEV(load->getPointerOperand()))
             : nullptr;
    if (!series || series->getLoop() != &loop) continue;
    const llvm::SCEV* start = series->getStart();
    const llvm::SCEV* jump = evolution.getMinusSCEV(
        llvm::denormalizeForPostIncUse(start, {loop.getParentLoop()}, evolution), start);
    auto is_near = [&](const llvm::SCEV* distance, int bytes) {
      const auto* known = llvm::dyn_cast<llvm::SCEVConstant>(distance);
      return known && known->getAPInt().abs().ult(bytes);
    };
    auto in_same_line = [&](const llvm::SCEV* other) {
      return is_near(evolution.getMinusSCEV(start, other), kLineBytes);
    };
    if (llvm::isa<llvm::SCEVCouldNotCompute>(jump) || is_near(jump, kPageBytes) ||
        llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(load->getPointerOperand())) ||
        llvm::any_of(fetched, in_same_line) || !expander.isSafeToExpandAt(jump, before))
      continue;
    fetched.push_back(start);
    llvm::Value* bytes = expander.expandCodeFor(jump, jump->getType(), before->getIterator());
    llvm::IRBuilder<> builder(load);
    prefetch(builder, builder.CreatePtrAdd(load->getPointerOperand(), bytes));
  }
  return !fetched.empty();
}

// Whether a number, perhaps after additions, only picks elements of an even size. `steps` gets the
// instructions on the way.
bool isOnlySubscript(llvm::Instruction& number, std::vector<llvm::Instruction*>& steps) {
  return llvm::all_of(number.users(), [&](llvm::User* user) {
    auto* step = steps.emplace_back(llvm::cast<llvm::Instruction>(user));
    if (auto* element = llvm::dyn_cast<llvm::GetElementPtrInst>(step))
      return element->getNumIndices() == 1 &&
             step->getDataLayout().getTypeAllocSize(element->getSourceElementType()) % 2 == 0;
    if (match(step, m_Shl(m_Specific(&number), m_StrictlyPositive())))
      return llvm::all_of(step->users(), llvm::IsaPred<llvm::GetElementPtrInst>);
    return (step->getOpcode() == llvm::Instruction::Add ||
            step->getOpcode() == llvm::Instruction::Sub) &&
           isOnlySubscript(*step, steps);
  });
}

llvm::Value* convertPlainly(llvm::CallInst& call, llvm::Intrinsic::ID of_double,
                            llvm::Intrinsic::ID of_float) {
  llvm::Value* real = call.getArgOperand(0);
  bool is_double = real->getType()->isDoubleTy();
  llvm::IRBuilder<> builder(&call);
  auto* type = llvm::FixedVectorType::get(real->getType(), is_double ? 2 : 4);
  return builder.CreateIntrinsic(is_double ? of_double : of_float,
                                 {builder.CreateInsertElement(type, real, uint64_t{0})});
}

// A subscript that saturates is out of bounds anyway. For a NaN, which Flang converts to 0, the
// 64-bit instruction gives 2^63, and that picks the same element.
bool convertSubscript(llvm::CallInst& call) {
  auto* wide = call.hasOneUse() ? llvm::dyn_cast<llvm::SExtInst>(call.user_back()) : nullptr;
  std::vector<llvm::Instruction*> steps;
  if (!wide || !wide->getType()->isIntegerTy(64) || !isOnlySubscript(*wide, steps)) return false;
  for (llvm::Instruction* step : steps) step->dropPoisonGeneratingFlags();
  replaceAndErase(*wide, convertPlainly(call, llvm::Intrinsic::x86_sse2_cvttsd2si64,
                                        llvm::Intrinsic::x86_sse_cvttss2si64));
  call.eraseFromParent();
  return true;
}

void shortenConversion(llvm::CallInst& call) {
  if (convertSubscript(call)) return;
  llvm::Value* plain =
      convertPlainly(call, llvm::Intrinsic::x86_sse2_cvttsd2si, llvm::Intrinsic::x86_sse_cvttss2si);
  llvm::IRBuilder<> builder(&call);
  llvm::BasicBlock* before = call.getParent();
  llvm::Instruction* rare = llvm::SplitBlockAndInsertIfThen(
      builder.CreateICmpEQ(plain, builder.getInt32(INT32_MIN)), &call, false,
      llvm::MDBuilder(call.getContext()).createUnlikelyBranchWeights());
  llvm::PHINode* result = llvm::IRBuilder<>(&call).CreatePHI(call.getType(), 2);
  call.replaceAllUsesWith(result);
  call.moveBefore(rare->getIterator());
  result->addIncoming(plain, before);
  result->addIncoming(&call, rare->getParent());
}

void clampAndConvert(llvm::CallInst& call) {
  llvm::IRBuilder<> builder(&call);
  llvm::Value* real = call.getArgOperand(0);
  auto constant = [&](double value) { return llvm::ConstantFP::get(real->getType(), value); };
  real = builder.CreateSelect(builder.CreateFCmpORD(real, real), real, constant(0));
  llvm::Value *lowest = constant(INT32_MIN), *highest = constant(INT32_MAX);
  real = builder.CreateSelect(builder.CreateFCmpOGT(real, lowest), real, lowest);
  llvm::Value* fits = builder.CreateFCmpOLT(real, highest);
  // As a float, the highest integer is rounded up and out of range.
  replaceAndErase(
      call, real->getType()->getScalarType()->isDoubleTy()
                ? builder.CreateFPToSI(builder.CreateSelect(fits, real, highest), call.getType())
                : builder.CreateSelect(fits, builder.CreateFPToSI(real, call.getType()),
                                       llvm::ConstantInt::get(call.getType(), INT32_MAX)));
}

// Flang subtracts the lower bound from each subscript. Where that is not a counter, LLVM leaves the
// subtraction in the loop; it belongs to the array's address.
void hoistLowerBound(llvm::Instruction& address, const llvm::Loop& loop,
                     llvm::ScalarEvolution& evolution) {
  constexpr uint64_t kLargestShift = 4;
  llvm::Value *array = nullptr, *subscript = nullptr, *bound = nullptr;
  uint64_t shift = 0;
  auto difference = m_OneUse(m_Sub(m_Value(subscript), m_Value(bound)));
  if (!match(&address, m_PtrAdd(m_Value(array), m_Shl(difference, m_ConstantInt(shift)))) ||
      shift > kLargestShift || !bound->getType()->isIntegerTy(64) || !loop.isLoopInvariant(array) ||
      !loop.isLoopInvariant(bound) || llvm::isa<llvm::SCEVAddRecExpr>(evolution.getSCEV(subscript)))
    return;
  llvm::IRBuilder<> before(loop.getLoopPredecessor()->getTerminator()), here(&address);
  llvm::Type* element = llvm::ArrayType::get(here.getInt8Ty(), uint64_t{1} << shift);
  llvm::Value* origin = before.CreateGEP(element, array, before.CreateNeg(bound));
  address.replaceAllUsesWith(here.CreateGEP(element, origin, subscript));
}

// Flang ends a DO loop when a count of its own is no longer above 1. As a test for equality, it can
// be made on the DO variable, and the count goes.
void testCountForEquality(const llvm::Loop& loop) {
  llvm::ICmpInst* test = loop.getLatchCmpInst();
  llvm::BasicBlock *entry = loop.getLoopPredecessor(), *latch = loop.getLoopLatch();
  if (!test || !entry || test->getPredicate() != llvm::ICmpInst::ICMP_UGT ||
      !match(test->getOperand(1), m_One()) ||
      latch->getTerminator()->getSuccessor(0) != loop.getHeader())
    return;
  auto* count = llvm::dyn_cast<llvm::PHINode>(test->getOperand(0));
  if (!count || count->getParent() != loop.getHeader() ||
      !match(count->getIncomingValueForBlock(latch), m_Add(m_Specific(count), m_AllOnes())) ||
      !llvm::isKnownNonZero(count->getIncomingValueForBlock(entry),
                            {test->getDataLayout(), entry->getTerminator()}))
    return;
  test->setPredicate(llvm::ICmpInst::ICMP_NE);
  test->setSameSign(false);
}

}  // namespace

void markShortLoops(llvm::Module& module, Context& /*context*/) {
  for (llvm::Function& function : module) {
    if (vectorBytes(function) == 0) continue;
    LoopAnalyses analyses(function);
    for (llvm::Loop* loop : analyses.loops.getLoopsInPreorder()) {
      testCountForEquality(*loop);
      if (!loop->isInnermost() || !loop->getLoopPredecessor()) continue;
      bool is_short = lengthOf(*loop) <= kShortLoop;
      for (llvm::BasicBlock* block : loop->blocks())
        for (llvm::Instruction& instruction : *block)
          hoistLowerBound(instruction, *loop, analyses.evolution);
      if (!is_short) continue;
      llvm::addStringMetadataToLoop(loop, "llvm.loop.align", kAlignment);
      if (!hasTag(*loop, kIterationsTag) || hasTag(*loop, "llvm.loop.isvectorized")) continue;
      loop->setLoopID(llvm::makePostTransformationMetadata(function.getContext(), loop->getLoopID(),
                                                           {kNoUnrollingTag}, {}));
      llvm::addStringMetadataToLoop(loop, "llvm.loop.unroll.count", kCopies);
      llvm::addStringMetadataToLoop(loop, kShortTag, 1);
    }
  }
}

void prefetchInputs(llvm::Module& module, Context& /*context*/) {
  for (llvm::Function& function : module) {
    if (vectorBytes(function) == 0) continue;
    LoopAnalyses analyses(function);
    for (llvm::Loop* loop : analyses.loops.getLoopsInPreorder()) {
      if (hasTag(*loop, kThreadsTag) && prefetchNextTrip(*loop, analyses.evolution)) continue;
      if (hasTag(*loop, kShortTag)) prefetchInput(*loop, analyses.evolution);
    }
  }
}

void prefetchAhead(llvm::IRBuilder<>& builder, llvm::Value* address) {
  constexpr uint64_t kBytesAhead = 2048;
  prefetch(builder, builder.CreatePtrAdd(address, builder.getInt64(kBytesAhead)));
}

void shortenConversions(llvm::Module& module, Context& context) {
  if (context.options().host == abi::Host::Arm) return;
  for (llvm::Function& function : llvm::make_early_inc_range(module)) {
    if (function.getIntrinsicID() != llvm::Intrinsic::fptosi_sat) continue;
    llvm::Type *to = function.getReturnType(),
               *from = function.getArg(0)->getType()->getScalarType();
    if (!to->isIntOrIntVectorTy(32) || !(from->isFloatTy() || from->isDoubleTy())) continue;
    for (llvm::CallInst* call : runtimeCalls(module, function.getName())) {
      if (vectorBytes(*call->getFunction()) == 0) continue;
      if (to->isVectorTy())
        clampAndConvert(*call);
      else
        shortenConversion(*call);
    }
  }
}

}  // namespace ferry::passes::cpu
