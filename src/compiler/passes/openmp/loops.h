// The two forms of a loop whose iterations teams or threads share.
#pragma once

#include "abi/schedule.h"
#include "compiler/passes/openmp/entry_points.h"

namespace ferry::passes {

// The variables through which the runtime tells a WorksharingLoop its share.
enum LoopSlot : unsigned { kIsLast, kLower, kUpper, kStride, kLoopSlots };

namespace openmp {

// A call that gives iterations to a loop which the front end has written out:
//
//   init(schedule, &is_last, &lower, &upper, &stride, chunk)     with a static schedule
//
//   start(schedule, lower, upper, chunk)                         with any other
//   while (next(&is_last, &lower, &upper, &stride))
class WorksharingLoop : public CallView<WorksharingLoop> {
 public:
  static constexpr Entry kEntries[] = {Entry::ThreadsInit, Entry::TeamsInit, Entry::CombinedInit,
                                       Entry::DispatchInit, Entry::DispatchNext};
  using CallView::CallView;

  llvm::IntegerType* indexType() const {
    bool wide = externalCallee(call()).rtrim('u').ends_with("8");
    return llvm::IntegerType::get(call().getContext(), wide ? 64 : 32);
  }
  bool isSigned() const { return !externalCallee(call()).ends_with("u"); }
  // Clang writes `sections` as a loop too.
  bool mayBeSections() const { return (flagsOfPlace(*place()) & 0x400) != 0; }

  // Of an init or a start.
  abi::Schedule schedule() const {
    return abi::withoutModifiers(llvm::cast<llvm::ConstantInt>(operand(2))->getSExtValue());
  }
  bool isAmongTeams() const {
    return entry() != Entry::DispatchNext && abi::isAmongTeams(schedule());
  }
  llvm::Use& chunk() const { return call().getArgOperandUse(call().arg_size() - 1); }
  // Whether it has this schedule, with chunks of one iteration.
  bool dealsSingly(abi::Schedule kind) const {
    auto* size = llvm::dyn_cast<llvm::ConstantInt>(chunk());
    return schedule() == kind && size && size->isOne();
  }

  // Of an init or a next.
  llvm::Use& slot(LoopSlot which) const {
    return call().getArgOperandUse((entry() == Entry::DispatchNext ? 2 : 3) + unsigned{which});
  }
  // Of a start: kLower or kUpper.
  llvm::Value* bound(LoopSlot which) const { return operand(2 + unsigned{which}); }

  // Clang's default for a combined construct on a GPU: a chunk for each team, as large as the team.
  bool dealsOneChunkPerBlock() const {
    auto* widened = llvm::dyn_cast<llvm::ZExtInst>(chunk());
    return schedule() == abi::kDistributeChunked &&
           calls(widened ? *widened->getOperand(0) : *chunk(), Entry::BlockThreads);
  }
  // Whether it hands each chunk to a parallel region, in whose array of pointers the bounds travel.
  bool passesChunksOn() const {
    return llvm::any_of(slot(kLower)->users(), [](llvm::User* user) {
      return llvm::isa<llvm::LoadInst>(user) && llvm::any_of(user->users(), [](llvm::User* reader) {
               if (llvm::isa<llvm::ZExtInst>(reader) && reader->hasOneUse())
                 reader = reader->user_back();
               return llvm::isa<llvm::IntToPtrInst>(reader);
             });
    });
  }
};

// Flang's loop on a device: one call, which is to run body(i, captures) for each i below trips.
class CallbackLoop : public CallView<CallbackLoop> {
 public:
  static constexpr Entry kEntries[] = {Entry::ThreadsLoop, Entry::TeamsLoop, Entry::CombinedLoop};
  using CallView::CallView;

  bool isAmongTeams() const { return entry() != Entry::ThreadsLoop; }
  bool isAmongThreads() const { return entry() != Entry::TeamsLoop; }
  llvm::Function& body() const { return *functionAt(1); }
  llvm::Value* trips() const { return operand(3); }

  // Flang leaves it to the runtime.
  bool endsWithBarrier() const {
    auto* value = llvm::dyn_cast<llvm::ConstantInt>(flags());
    return !isAmongTeams() && !(value && value->equalsInt(abi::kLoopHasNowait));
  }
  void setNowait() const {
    flags().set(llvm::ConstantInt::get(flags()->getType(), abi::kLoopHasNowait));
  }

  llvm::CallInst* callBody(llvm::IRBuilder<>& builder, llvm::Value* index) const {
    llvm::SmallVector<llvm::Value*, 2> arguments = {
        builder.CreateTrunc(index, body().getArg(0)->getType()), operand(2)};
    arguments.resize(body().arg_size());
    return builder.CreateCall(&body(), arguments);
  }

  // Flang asks for the team's size only to pass it here.
  static bool isOwnQuery(const llvm::Instruction& answer) {
    if (!answer.hasOneUse()) return false;
    const llvm::Instruction& user = *answer.user_back();
    return user.isCast() ? isOwnQuery(user) : is(user);
  }
  // Removes the call, and that question.
  void erase() const {
    auto* query = llvm::dyn_cast<llvm::Instruction>(operand(4));
    call().eraseFromParent();
    while (query && query->use_empty()) {
      llvm::Value* narrower = query->isCast() ? query->getOperand(0) : nullptr;
      query->eraseFromParent();
      query = llvm::dyn_cast_or_null<llvm::Instruction>(narrower);
    }
  }

 private:
  llvm::Use& flags() const { return call().getArgOperandUse(call().arg_size() - 1); }
};

}  // namespace openmp
}  // namespace ferry::passes
