#include "compiler/passes/cpu/blocks/one_thread.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "abi/cpu_runtime.h"
#include "compiler/passes/common/optimize.h"
#include "compiler/passes/cpu/blocks/static_shares.h"
#include "compiler/passes/cpu/blocks/stretches.h"
#include "compiler/passes/cpu/loops/loop_tags.h"
#include "compiler/passes/cpu/regions/region_effects.h"
#include "compiler/passes/cpu/vectors/lane_body.h"
#include "compiler/passes/openmp/loops.h"
#include "compiler/passes/openmp/regions.h"
#include "compiler/passes/openmp/synchronization.h"

namespace ferry::passes::cpu {
namespace {

using namespace llvm::PatternMatch;

constexpr unsigned kMostInstructions = 20'000;
constexpr unsigned kDeepestCall = 12;

bool concernsTeam(const llvm::Function* callee) {
  if (!callee || callee->isDeclaration() || callee->hasOptNone()) return false;
  Effects effects = effectsOf(*callee);
  return effects.needs_team || effects.may_wait;
}

void inlineWhatConcernsTeam(llvm::Function& function) {
  for (unsigned depth = 0; depth < kDeepestCall; depth++) {
    std::vector<llvm::CallBase*> calls = instructionsIn<llvm::CallBase>(function);
    std::erase_if(calls,
                  [](llvm::CallBase* call) { return !concernsTeam(call->getCalledFunction()); });
    if (calls.empty()) return;
    for (llvm::CallBase* call : calls) {
      if (function.getInstructionCount() > kMostInstructions) return;
      llvm::InlineFunctionInfo info;
      llvm::InlineFunction(*call, info, /*MergeAttributes=*/true);
    }
  }
}

// No exception can leave a region, so one that only ends the program needs no path of its own.
void dropTerminateHandlers(llvm::Function& function) {
  for (llvm::CallBase* call : instructionsIn<llvm::CallBase>(function))
    if (auto* invoke = llvm::dyn_cast<llvm::InvokeInst>(call))
      if (llvm::isa<llvm::UnreachableInst>(invoke->getUnwindDest()->getTerminator()) ||
          externalCallee(*invoke).starts_with("omp_get_"))
        llvm::changeToCall(invoke);
}

llvm::ConstantRange rangeUpTo(uint32_t most) {
  return {llvm::APInt(32, 0), llvm::APInt(32, most) + 1};
}

bool isSameAroundRegion(llvm::StringRef query) {
  return query == "omp_get_team_num" || query == "omp_get_num_teams" ||
         query == "omp_get_thread_limit" || query == "omp_get_max_threads";
}

// Those that have the same answer around the region are asked once, at its start.
void answerQueries(llvm::Function& function, llvm::Value* thread, llvm::Value* size) {
  auto ask = [&](llvm::StringRef name) {
    llvm::IRBuilder<> start(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    llvm::CallInst* call = callRuntime(start, name, start.getInt32Ty());
    call->addRangeRetAttr(rangeUpTo(INT32_MAX));
    call->setDoesNotAccessMemory();
    call->setDoesNotThrow();
    call->addFnAttr(llvm::Attribute::WillReturn);
    return call;
  };
  for (llvm::CallBase* call : instructionsIn<llvm::CallBase>(function)) {
    llvm::StringRef name = externalCallee(*call);
    llvm::IRBuilder<> builder(call);
    llvm::Value* answer = nullptr;
    if (openmp::calls(*call, Entry::ThreadsInit)) {
      openmp::WorksharingLoop init(*call);
      if (init.isAmongTeams())
        expandStaticShare(init, ask("omp_get_team_num"), ask("omp_get_num_teams"));
      else
        expandStaticShare(init, thread, size);
      continue;
    }
    if (!call->getType()->isIntegerTy(32)) continue;
    if (name == "omp_get_thread_num") answer = thread;
    if (name == "omp_get_num_threads") answer = size;
    if (isSameAroundRegion(name)) answer = ask(name);
    if (auto one = openmp::OneThread::of(*call))
      answer = builder.CreateICmpEQ(thread, one->chosen());
    if (answer) replaceAndErase(*call, builder.CreateZExt(answer, call->getType()));
  }
}

// A Fortran integer may not overflow, but Flang does not say so. For the sums that lead from the
// thread's number to a subscript or a test, saying it shows that neighbours stay neighbours.
bool markSubscripts(llvm::Value& value, unsigned depth = 0) {
  constexpr unsigned kLongestSum = 6;
  if (depth > kLongestSum) return false;
  bool leads_there = false;
  for (llvm::User* user : value.users()) {
    if (llvm::isa<llvm::SExtInst, llvm::ICmpInst>(user)) leads_there = true;
    auto* step = llvm::dyn_cast<llvm::BinaryOperator>(user);
    if (!step) continue;
    bool is_sum =
        step->getOpcode() == llvm::Instruction::Add || step->getOpcode() == llvm::Instruction::Sub;
    if (!(is_sum || step->isIntDivRem()) || !markSubscripts(*step, depth + 1)) continue;
    if (is_sum) step->setHasNoSignedWrap();
    leads_there = true;
  }
  return leads_there;
}

// In team * size + thread, the sum carries into no bit of the product, whatever its type.
void markBlockIndices(llvm::Value& thread, uint32_t size) {
  for (llvm::User* user : thread.users()) {
    if (llvm::isa<llvm::SExtInst, llvm::ZExtInst>(user)) markBlockIndices(*user, size);
    llvm::Value* first = nullptr;
    if (size == 0 || !match(user, m_c_Add(m_Specific(&thread), m_Value(first)))) continue;
    auto& sum = *llvm::cast<llvm::Instruction>(user);
    if (llvm::computeKnownBits(first, sum.getDataLayout()).countMinTrailingZeros() <
        llvm::Log2_32_Ceil(size))
      continue;
    sum.setHasNoSignedWrap();
    sum.setHasNoUnsignedWrap();
  }
}

// A promise about the pointers of one call says nothing of the calls that other threads make.
void forgetRestrict(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    forgetAliasScopes(instruction);
    if (llvm::isa<llvm::NoAliasScopeDeclInst>(instruction)) instruction.eraseFromParent();
  }
}

bool hasBarrier(const llvm::Loop& loop) {
  return llvm::any_of(loop.blocks(), [](const llvm::BasicBlock* block) {
    return llvm::any_of(*block, isMeetingPoint);
  });
}

// Once its short loops are unrolled, a thread's small array is some scalars, each kept by itself.
void breakUpArrays(llvm::Function& function, Context& context) {
  if (llvm::none_of(function.getEntryBlock(), llvm::IsaPred<llvm::AllocaInst>)) return;
  llvm::DominatorTree dominators(function);
  llvm::LoopInfo loops(dominators);
  for (llvm::Loop* loop : loops.getLoopsInPreorder())
    if (hasBarrier(*loop)) llvm::addStringMetadataToLoop(loop, kNoUnrollingTag, 1);
  runLlvmPasses(function, context, "loop(loop-unroll-full),sroa,early-cse,simplifycfg,sroa");
}

// The code after `abort` or a failed `assert` is taken to go on where the other threads do, so that
// all of a stretch has one way out.
void continueDeadEnds(llvm::Function& function) {
  for (llvm::BasicBlock* end : llvm::to_vector(llvm::make_pointer_range(function))) {
    if (!llvm::isa<llvm::UnreachableInst>(end->getTerminator())) continue;
    for (llvm::BasicBlock* from : llvm::to_vector(llvm::predecessors(end))) {
      auto others = llvm::make_filter_range(llvm::successors(from), [](llvm::BasicBlock* next) {
        return !llvm::succ_empty(next) || llvm::isa<llvm::ReturnInst>(next->getTerminator());
      });
      if (others.empty() || llvm::count(llvm::successors(from), end) != 1) continue;
      llvm::BasicBlock* other = *others.begin();
      llvm::ValueToValueMapTy copies;
      llvm::BasicBlock* copy = llvm::CloneBasicBlock(end, copies, "", &function);
      llvm::remapInstructionsInBlocks({copy}, copies);
      for (llvm::PHINode& phi : llvm::make_early_inc_range(copy->phis())) {
        replaceAndErase(phi, phi.getIncomingValueForBlock(from));
      }
      end->removePredecessor(from, /*KeepOneInputPHIs=*/true);
      from->getTerminator()->replaceSuccessorWith(end, copy);
      copy->getTerminator()->eraseFromParent();
      llvm::IRBuilder<>(copy).CreateBr(other);
      for (llvm::PHINode& phi : other->phis())
        phi.addIncoming(phi.getIncomingValueForBlock(from), copy);
    }
  }
  llvm::EliminateUnreachableBlocks(function);
}

// Whether it ends by a counter, whatever other threads do.
bool isCounted(const llvm::Loop& loop, const llvm::DominatorTree& dominators) {
  auto is_fixed = [&](llvm::Value* value) {
    match(value, m_ZExtOrSExt(m_Value(value)));
    auto* load = llvm::dyn_cast<llvm::LoadInst>(value);
    return loop.isLoopInvariant(value) || (load && load->isSimple());
  };
  auto counts = [&](llvm::Value* value) {
    match(value, m_ZExtOrSExt(m_Value(value)));
    return llvm::any_of(loop.getHeader()->phis(), [&](llvm::PHINode& phi) {
      llvm::Value *next = phi.getIncomingValueForBlock(loop.getLoopLatch()), *step = nullptr;
      return (value == &phi || value == next) &&
             match(next, m_c_BinOp(m_Specific(&phi), m_Value(step))) && is_fixed(step);
    });
  };
  return loop.getLoopLatch() && llvm::any_of(loop.blocks(), [&](llvm::BasicBlock* block) {
           llvm::Value *left = nullptr, *right = nullptr;
           return loop.isLoopExiting(block) && dominators.dominates(block, loop.getLoopLatch()) &&
                  match(block->getTerminator(), m_Br(m_ICmp(m_Value(left), m_Value(right)),
                                                     m_BasicBlock(), m_BasicBlock())) &&
                  ((counts(left) && is_fixed(right)) || (counts(right) && is_fixed(left)));
         });
}

const llvm::Instruction* possibleSpin(llvm::Function& function, const llvm::LoopInfo& loops,
                                      const llvm::DominatorTree& dominators) {
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    if (!mayBeSpunOn(instruction)) continue;
    for (const llvm::Loop* loop = loops.getLoopFor(instruction.getParent());
         loop && !hasBarrier(*loop); loop = loop->getParentLoop())
      if (!isCounted(*loop, dominators)) return &instruction;
  }
  return nullptr;
}

// Empty if it can be part of a stretch, or lie between two.
std::string_view describeMisfit(const llvm::Instruction& instruction) {
  if (const auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction))
    return local->isStaticAlloca() ? "" : "an array of variable length";
  if (llvm::isa<llvm::InvokeInst, llvm::IndirectBrInst, llvm::CallBrInst>(instruction))
    return "an exception handler or a computed jump";
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  if (!call || call->isInlineAsm()) return "";
  llvm::StringRef name = externalCallee(*call);
  if (isMeetingPoint(*call) || isSameAroundRegion(name) ||
      openmp::calls(*call, {Entry::Critical, Entry::EndCritical}) || name.starts_with("__atomic_"))
    return "";
  if (!calleeOf(*call)) return "a call through a pointer";
  Effects effects = effectsOf(*call);
  return effects.needs_team || effects.may_wait ? "a construct or call that needs real threads"
                                                : "";
}

}  // namespace

llvm::Function& createOneThread(const Fork& fork, uint32_t size, Context& context) {
  llvm::Function& region = fork.region();
  bool is_fortran = openmp::isOutlinedByFlang(region);
  llvm::IRBuilder<> builder(region.getContext());
  llvm::SmallVector<llvm::Type*> types(region.getFunctionType()->params().drop_front(2));
  types.append(2, builder.getInt32Ty());
  llvm::Function& function =
      *createSibling(region, llvm::FunctionType::get(builder.getVoidTy(), types, false),
                     region.getName() + ".team");
  builder.SetInsertPoint(&function.getEntryBlock());
  llvm::SmallVector<llvm::Value*> captures(llvm::make_pointer_range(function.args()));
  llvm::Value *any_size = captures.pop_back_val(), *thread = captures.pop_back_val();
  for (llvm::Value* number : {thread, any_size})
    llvm::cast<llvm::Argument>(number)->addAttr(llvm::Attribute::get(
        region.getContext(), llvm::Attribute::Range, rangeUpTo(abi::kCpuLargestTeam)));
  llvm::CallInst* call = callRegion(builder, region, captures);
  builder.CreateRetVoid();
  inlineCall(*call);

  inlineWhatConcernsTeam(function);
  dropTerminateHandlers(function);
  answerQueries(function, thread, size != 0 ? builder.getInt32(size) : any_size);
  forgetPrivateCopies(function);
  forgetRestrict(function);
  runLlvmPasses(function, context, "sroa,early-cse,instsimplify,simplifycfg,sroa,early-cse");
  if (is_fortran) markSubscripts(*thread);
  markBlockIndices(*thread, size);
  breakUpArrays(function, context);
  runLlvmPasses(function, context, "mergereturn");
  continueDeadEnds(function);
  runLlvmPasses(function, context, "loop-simplify");
  return function;
}

std::string obstacleToTakingTurns(llvm::Function& one_thread) {
  for (const llvm::Instruction& instruction : llvm::instructions(one_thread))
    if (std::string_view misfit = describeMisfit(instruction); !misfit.empty())
      return fmt::format("{} has {}", nameOfLine(instruction), misfit);
  llvm::DominatorTree dominators(one_thread);
  llvm::LoopInfo loops(dominators);
  llvm::ReversePostOrderTraversal<const llvm::Function*> blocks(&one_thread);
  if (llvm::containsIrreducibleCFG<const llvm::BasicBlock*>(blocks, loops))
    return "it jumps into the middle of a loop";
  if (const llvm::Instruction* spin = possibleSpin(one_thread, loops, dominators))
    return fmt::format("at {}, a thread may spin until another has run", nameOfLine(*spin));
  return {};
}

}  // namespace ferry::passes::cpu
