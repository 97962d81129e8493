#include "compiler/passes/cpu/regions/lower_flang_constructs.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include "abi/cpu_runtime.h"
#include "compiler/passes/common/callback_loops.h"
#include "compiler/passes/common/runtime_calls.h"
#include "compiler/passes/cpu/regions/constructs.h"
#include "compiler/passes/cpu/regions/region_effects.h"

namespace ferry::passes::cpu {
namespace {

enum CallbackLoopOperand : unsigned { kPlace, kBody, kBodyArgument, kTrips };

bool isUnsetWord(const llvm::Value* value, const llvm::CallInst& call) {
  const auto* local = llvm::dyn_cast<llvm::AllocaInst>(value);
  return local && local->getAllocatedType()->isIntegerTy(32) &&
         llvm::all_of(local->users(), [&](const llvm::User* user) {
           return user == &call || llvm::isa<llvm::LoadInst>(user);
         });
}

// A teams region is a plain call, known by the two thread numbers that nothing sets.
bool callsTeamsRegion(const llvm::CallInst& call) {
  const llvm::Function* callee = call.getCalledFunction();
  return callee && callee->getName().contains("..omp_par") && call.arg_size() >= 2 &&
         isUnsetWord(call.getArgOperand(0), call) && isUnsetWord(call.getArgOperand(1), call);
}

// Flang may give a construct the line of an earlier one that reduces the same type of array.
void moveDownTo(llvm::CallInst& call, unsigned line) {
  const llvm::DILocation* place = call.getDebugLoc();
  if (place && place->getLine() < line)
    call.setDebugLoc(llvm::DILocation::get(call.getContext(), line, 0, place->getScope(),
                                           place->getInlinedAt()));
}

// The line in the call's abi::Ident, or 0.
unsigned lineOfDirective(const llvm::CallInst& call) {
  const auto* ident = llvm::dyn_cast<llvm::GlobalVariable>(call.getArgOperand(kPlace));
  llvm::StringRef text;
  if (!ident || !ident->hasInitializer() ||
      !llvm::getConstantStringInfo(ident->getInitializer()->getAggregateElement(4), text))
    return 0;
  unsigned line = 0;
  return text.rtrim(';').rsplit(';').first.rsplit(';').second.getAsInteger(10, line) ? 0 : line;
}

// The clauses of a teams construct come with the launch.
void lowerTeams(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (!call || !callsTeamsRegion(*call)) continue;
    if (const llvm::DISubprogram* kernel = function.getSubprogram())
      moveDownTo(*call, kernel->getLine());
    llvm::IRBuilder<> builder(call);
    llvm::SmallVector<llvm::Value*> captures(llvm::drop_begin(call->args(), 2));
    Fork::create(builder, Level::Teams, *call->getCalledFunction(), builder.getInt32(0),
                 builder.getInt32(0), captures);
    call->eraseFromParent();
  }
}

void lowerParallel(llvm::CallInst& call) {
  moveDownTo(call, lineOfDirective(call));
  llvm::IRBuilder<> builder(&call);
  auto& region = *llvm::cast<llvm::Function>(call.getArgOperand(kParallelBody));
  llvm::SmallVector<llvm::Value*> captures;
  for (unsigned index = 0; index + 2 < region.arg_size(); index++) {
    llvm::Value* slot = builder.CreateConstGEP1_32(builder.getPtrTy(),
                                                   call.getArgOperand(kParallelArguments), index);
    captures.push_back(builder.CreateLoad(region.getArg(index + 2)->getType(), slot));
  }
  llvm::Value* asked =
      builder.CreateSExtOrTrunc(call.getArgOperand(kParallelThreads), builder.getInt32Ty());
  llvm::Value* none = builder.getInt32(0);
  llvm::Value* threads = builder.CreateSelect(builder.CreateICmpSGT(asked, none), asked, none);
  threads = builder.CreateSelect(builder.CreateIsNotNull(call.getArgOperand(kParallelIf)), threads,
                                 builder.getInt32(1));
  Fork::create(builder, Level::Parallel, region, threads, none, captures);
  call.eraseFromParent();
}

// A body starts with DO variable = number * step + start, after dividing the number up for
// collapse. A DO variable cannot overflow, and saying so lets addresses be seen to be consecutive.
void markDoVariables(llvm::Value& number) {
  using namespace llvm::PatternMatch;
  for (llvm::User* user : number.users()) {
    if (match(user, m_UDiv(m_Specific(&number), m_Value())) ||
        match(user, m_URem(m_Specific(&number), m_Value())))
      markDoVariables(*user);
    if (!match(user, m_Mul(m_Specific(&number), m_Value())) || !user->hasOneUse() ||
        !match(user->user_back(), m_Add(m_Specific(user), m_Value())))
      continue;
    llvm::cast<llvm::Instruction>(user)->setHasNoSignedWrap();
    llvm::cast<llvm::Instruction>(user->user_back())->setHasNoSignedWrap();
  }
}

// Then the number plus one cannot overflow either. LLVM merges the two sums, and keeps only what is
// known of both.
bool countsFromOne(llvm::Value& number) {
  using namespace llvm::PatternMatch;
  return number.hasOneUse() && number.user_back()->hasOneUse() &&
         match(number.user_back()->user_back(),
               m_Add(m_Mul(m_Specific(&number), m_One()), m_One()));
}

// Whether a reduction comes next, which ends with a barrier of its own.
bool reductionFollows(llvm::Instruction& start) {
  for (llvm::Instruction* next = start.getNextNode(); next;) {
    if (externalCallee(*next).starts_with("__kmpc_reduce")) return true;
    if (llvm::isa<llvm::CallBase>(next) && externalCallee(*next) != "__kmpc_global_thread_num")
      return false;
    llvm::BasicBlock* successor = next->getParent()->getSingleSuccessor();
    bool straight = successor && successor->getSinglePredecessor();
    next = !next->isTerminator() ? next->getNextNode() : straight ? &successor->front() : nullptr;
  }
  return false;
}

class CallbackLoop {
 public:
  explicit CallbackLoop(llvm::CallInst& call)
      : call_(call),
        body_(*llvm::cast<llvm::Function>(call.getArgOperand(kBody))),
        type_(call.getArgOperand(kTrips)->getType()),
        builder_(&call) {
    for (unsigned slot = 0; slot < kLoopSlots; slot++)
      slots_[slot] = createLocal(*call.getFunction(),
                                 slot == kIsLast ? builder_.getInt32Ty() : type_, "bound");
  }

  void expand(bool among_teams, bool among_threads) {
    markDoVariables(*body_.getArg(0));
    bool needs_barrier = !among_teams && !hasNowait(call_) && !reductionFollows(call_);
    llvm::BasicBlock* before = call_.getParent();
    llvm::BasicBlock* after = before->splitBasicBlock(&call_, "loop.after");
    llvm::BasicBlock* start = newBlock("loop.start");
    before->getTerminator()->eraseFromParent();
    builder_.SetInsertPoint(before);
    llvm::Value* trips = call_.getArgOperand(kTrips);
    builder_.CreateCondBr(builder_.CreateIsNull(trips), after, start);

    builder_.SetInsertPoint(start);
    builder_.CreateStore(constant(0), slots_[kLower]);
    builder_.CreateStore(builder_.CreateNUWSub(trips, constant(1)), slots_[kUpper]);
    if (among_teams) narrow(abi::kDistribute);
    if (among_threads) narrow(abi::kStatic);
    iterate(*after);

    builder_.SetInsertPoint(&call_);
    if (among_threads && effectsOf(body_).ordered)
      callRuntime(builder_, "__ferry_finish_ordered_share", builder_.getVoidTy());
    if (needs_barrier)
      callRuntime(builder_, kBarrier, builder_.getVoidTy(),
                  {call_.getArgOperand(kPlace), builder_.getInt32(0)});
    call_.eraseFromParent();
  }

 private:
  llvm::Value* constant(uint64_t value) { return llvm::ConstantInt::get(type_, value); }

  llvm::BasicBlock* newBlock(const char* name) {
    return llvm::BasicBlock::Create(call_.getContext(), name, call_.getFunction(),
                                    call_.getParent());
  }

  void narrow(abi::CpuSchedule schedule) {
    callRuntime(builder_, (kStaticInit + (type_->isIntegerTy(64) ? "8u" : "4u")).str(),
                builder_.getVoidTy(),
                {call_.getArgOperand(kPlace), builder_.getInt32(0), builder_.getInt32(schedule),
                 slots_[kIsLast], slots_[kLower], slots_[kUpper], slots_[kStride], constant(1),
                 constant(1)});
  }

  void iterate(llvm::BasicBlock& after) {
    llvm::BasicBlock *header = newBlock("loop.header"), *body = newBlock("loop.body");
    llvm::Value* lower = builder_.CreateLoad(type_, slots_[kLower]);
    llvm::BasicBlock* start = builder_.CreateBr(header)->getParent();
    builder_.SetInsertPoint(header);
    llvm::PHINode* number = builder_.CreatePHI(type_, 2, "iteration");
    llvm::Value* upper = builder_.CreateLoad(type_, slots_[kUpper]);
    builder_.CreateCondBr(builder_.CreateICmpULT(number, builder_.CreateNUWAdd(upper, constant(1))),
                          body, &after);
    builder_.SetInsertPoint(body);
    llvm::SmallVector<llvm::Value*, 2> arguments = {number, call_.getArgOperand(kBodyArgument)};
    arguments.resize(body_.arg_size());
    builder_.CreateCall(&body_, arguments);
    number->addIncoming(lower, start);
    number->addIncoming(builder_.CreateAdd(number, constant(1), "", /*HasNUW=*/true,
                                           /*HasNSW=*/countsFromOne(*body_.getArg(0))),
                        body);
    builder_.CreateBr(header);
  }

  llvm::CallInst& call_;
  llvm::Function& body_;
  llvm::Type* type_;
  llvm::IRBuilder<> builder_;
  std::array<llvm::Value*, kLoopSlots> slots_;
};

void expandLoops(llvm::Module& module, llvm::StringRef prefix, bool teams, bool threads) {
  for (llvm::CallInst* call : runtimeCallsStartingWith(module, prefix)) {
    // The count of threads that the front end passes along.
    auto* count = llvm::dyn_cast<llvm::CallInst>(call->getArgOperand(kTrips + 1));
    if (auto* widened = llvm::dyn_cast<llvm::CastInst>(call->getArgOperand(kTrips + 1))) {
      count = llvm::dyn_cast<llvm::CallInst>(widened->getOperand(0));
      widened->setOperand(0, llvm::Constant::getNullValue(widened->getSrcTy()));
    }
    CallbackLoop(*call).expand(teams, threads);
    if (count && count->use_empty()) count->eraseFromParent();
  }
}

}  // namespace

void lowerFlangConstructs(llvm::Module& module, Context& /*context*/) {
  constexpr int kRunUserCode = -1;
  for (llvm::CallInst* call : runtimeCalls(module, "__kmpc_target_init")) {
    lowerTeams(*call->getFunction());
    call->replaceAllUsesWith(llvm::ConstantInt::getSigned(call->getType(), kRunUserCode));
    call->eraseFromParent();
  }
  for (llvm::CallInst* call : runtimeCalls(module, kParallelCall)) lowerParallel(*call);
  expandLoops(module, "__kmpc_for_static_loop_", false, true);
  expandLoops(module, "__kmpc_distribute_static_loop_", true, false);
  expandLoops(module, "__kmpc_distribute_for_static_loop_", true, true);
  // Its outlined parts are each called once, and later passes need to see a region whole.
  for (llvm::Function& function : module)
    if (function.getName().contains("..omp_par") &&
        !function.hasFnAttribute(llvm::Attribute::NoInline))
      function.addFnAttr(llvm::Attribute::AlwaysInline);
}

}  // namespace ferry::passes::cpu
