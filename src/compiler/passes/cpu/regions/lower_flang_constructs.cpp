// Takes Flang's code for cpu, which it writes as it does for a GPU. Gives its regions the form of
// constructs.h, and turns its loops, whose bodies are callbacks, into loops like those of Clang.
// The later passes then need to know only one form.
#include "compiler/passes/cpu/regions/lower_flang_constructs.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/passes/cpu/regions/constructs.h"
#include "compiler/passes/cpu/regions/region_effects.h"
#include "compiler/passes/openmp/loops.h"
#include "compiler/passes/openmp/regions.h"
#include "compiler/passes/openmp/synchronization.h"

namespace ferry::passes::cpu {
namespace {

// Flang may give a construct the line of an earlier one that reduces the same type of array.
void moveDownTo(llvm::CallInst& call, unsigned line) {
  const llvm::DILocation* place = call.getDebugLoc();
  if (place && place->getLine() < line)
    call.setDebugLoc(llvm::DILocation::get(call.getContext(), line, 0, place->getScope(),
                                           place->getInlinedAt()));
}

// The clauses of a teams construct come with the launch.
void lowerTeams(llvm::Function& function) {
  for (llvm::CallInst* call : instructionsIn<llvm::CallInst>(function)) {
    auto teams = openmp::Teams::of(*call);
    if (!teams) continue;
    if (const llvm::DISubprogram* kernel = function.getSubprogram())
      moveDownTo(*call, kernel->getLine());
    llvm::IRBuilder<> builder(call);
    Fork::create(builder, Level::Teams, teams->region(), builder.getInt32(0), builder.getInt32(0),
                 teams->captures());
    call->eraseFromParent();
  }
}

void lowerParallel(openmp::Parallel parallel) {
  moveDownTo(parallel.call(), openmp::readPlace(*parallel.place()).line);
  llvm::IRBuilder<> builder(&parallel.call());
  auto captures = parallel.loadCaptures(builder, parallel.captureArray());
  llvm::Value* asked = builder.CreateSExtOrTrunc(parallel.threads(), builder.getInt32Ty());
  llvm::Value* none = builder.getInt32(0);
  llvm::Value* threads = builder.CreateSelect(builder.CreateICmpSGT(asked, none), asked, none);
  threads = builder.CreateSelect(builder.CreateIsNotNull(*parallel.condition()), threads,
                                 builder.getInt32(1));
  Fork::create(builder, Level::Parallel, parallel.region(), threads, none, captures);
  parallel->eraseFromParent();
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
    if (openmp::Reduction::is(*next)) return true;
    if (llvm::isa<llvm::CallBase>(next) && !openmp::calls(*next, Entry::ThreadNumber)) return false;
    llvm::BasicBlock* successor = next->getParent()->getSingleSuccessor();
    bool straight = successor && successor->getSinglePredecessor();
    next = !next->isTerminator() ? next->getNextNode() : straight ? &successor->front() : nullptr;
  }
  return false;
}

class LoopWriter {
 public:
  explicit LoopWriter(openmp::CallbackLoop loop)
      : loop_(loop), type_(loop.trips()->getType()), builder_(&loop.call()) {
    for (unsigned slot = 0; slot < kLoopSlots; slot++)
      slots_[slot] = createLocal(*loop->getFunction(),
                                 slot == kIsLast ? builder_.getInt32Ty() : type_, "bound");
  }

  void write() {
    markDoVariables(*loop_.body().getArg(0));
    bool needs_barrier = loop_.endsWithBarrier() && !reductionFollows(loop_.call());
    llvm::BasicBlock* before = loop_->getParent();
    llvm::BasicBlock* after = before->splitBasicBlock(&loop_.call(), "loop.after");
    llvm::BasicBlock* start = newBlock("loop.start");
    before->getTerminator()->eraseFromParent();
    builder_.SetInsertPoint(before);
    llvm::Value* trips = loop_.trips();
    builder_.CreateCondBr(builder_.CreateIsNull(trips), after, start);

    builder_.SetInsertPoint(start);
    builder_.CreateStore(constant(0), slots_[kLower]);
    builder_.CreateStore(builder_.CreateNUWSub(trips, constant(1)), slots_[kUpper]);
    if (loop_.isAmongTeams()) narrow(abi::kDistribute);
    if (loop_.isAmongThreads()) narrow(abi::kStatic);
    iterate(*after);

    builder_.SetInsertPoint(&loop_.call());
    if (loop_.isAmongThreads() && effectsOf(loop_.body()).ordered)
      callRuntime(builder_, "__ferry_finish_ordered_share", builder_.getVoidTy());
    if (needs_barrier) openmp::emit(builder_, Entry::Barrier, loop_.place(), builder_.getInt32(0));
    loop_.erase();
  }

 private:
  llvm::Value* constant(uint64_t value) { return llvm::ConstantInt::get(type_, value); }

  llvm::BasicBlock* newBlock(const char* name) {
    return llvm::BasicBlock::Create(loop_->getContext(), name, loop_->getFunction(),
                                    loop_->getParent());
  }

  void narrow(abi::Schedule schedule) {
    openmp::emit(builder_, Entry::ThreadsInit, loop_.place(), builder_.getInt32(0),
                 {builder_.getInt32(schedule), slots_[kIsLast], slots_[kLower], slots_[kUpper],
                  slots_[kStride], constant(1), constant(1)},
                 type_->isIntegerTy(64) ? "8u" : "4u");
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
    loop_.callBody(builder_, number);
    number->addIncoming(lower, start);
    number->addIncoming(builder_.CreateAdd(number, constant(1), "", /*HasNUW=*/true,
                                           /*HasNSW=*/countsFromOne(*loop_.body().getArg(0))),
                        body);
    builder_.CreateBr(header);
  }

  openmp::CallbackLoop loop_;
  llvm::Type* type_;
  llvm::IRBuilder<> builder_;
  std::array<llvm::Value*, kLoopSlots> slots_;
};

}  // namespace

void lowerFlangConstructs(llvm::Module& module, Context& /*context*/) {
  for (openmp::TargetRegion kernel : openmp::TargetRegion::in(module)) {
    lowerTeams(*kernel->getFunction());
    kernel.admitAllThreads();
  }
  llvm::for_each(openmp::Parallel::in(module, Entry::GpuParallel), lowerParallel);
  for (openmp::CallbackLoop loop : openmp::CallbackLoop::in(module)) LoopWriter(loop).write();
  // Its outlined parts are each called once, and later passes need to see a region whole.
  for (llvm::Function& function : module)
    if (openmp::isOutlinedByFlang(function) && !function.hasFnAttribute(llvm::Attribute::NoInline))
      function.addFnAttr(llvm::Attribute::AlwaysInline);
}

}  // namespace ferry::passes::cpu
