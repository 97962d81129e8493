#include "compiler/flang/llvm/schedules.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/flang/schedule_mark.h"
#include "compiler/passes/openmp/loops.h"
#include "support/error.h"

namespace ferry::flang {
namespace {

using llvm::Value;
using passes::callRuntime;
using passes::Entry;
using passes::openmp::CallbackLoop;
namespace openmp = passes::openmp;

llvm::CallInst& firstCallAfter(llvm::Instruction& start,
                               llvm::function_ref<bool(llvm::CallInst&)> test) {
  for (llvm::BasicBlock* block : llvm::depth_first(start.getParent()))
    for (llvm::Instruction& instruction : *block)
      if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
          call && (block != start.getParent() || start.comesBefore(call)) && test(*call))
        return *call;
  internalError("a loop's schedule has lost its loop");
}

int64_t constantAt(const llvm::CallInst& mark, ScheduleOperand operand) {
  return llvm::cast<llvm::ConstantInt>(mark.getArgOperand(operand))->getSExtValue();
}

// Writes the loops over chunks, in place of a call. Ranges are in 64 bits, and include their ends.
class ChunkLoops {
 public:
  using Range = llvm::function_ref<void(Value* first, Value* last)>;

  ChunkLoops(llvm::CallInst& mark, llvm::CallInst& replaced, Value* place)
      : builder(&replaced),
        mark_(mark),
        place_(place),
        thread_(openmp::emitThreadNumber(builder, place)) {}

  // Takes the builder off the end of its block, and returns the rest of that.
  llvm::BasicBlock* cut() {
    llvm::BasicBlock* block = builder.GetInsertBlock();
    llvm::BasicBlock* rest = block->splitBasicBlock(builder.GetInsertPoint(), "chunks.after");
    block->getTerminator()->eraseFromParent();
    builder.SetInsertPoint(block);
    return rest;
  }

  void amongTeams(Value* trips, Range run) {
    Value *team = query("omp_get_team_num"), *teams = query("omp_get_num_teams");
    Value *length = nullptr, *first = nullptr, *stride = trips;
    if (constantAt(mark_, kTeamSchedule) == abi::kDistributeChunked) {
      length = builder.CreateBinaryIntrinsic(llvm::Intrinsic::smax, builder.getInt64(1),
                                             smaller(mark_.getArgOperand(kTeamChunk), trips));
      first = builder.CreateMul(team, length);
      stride = builder.CreateMul(teams, length);
    } else {
      Value *each = builder.CreateUDiv(trips, teams), *spare = builder.CreateURem(trips, teams);
      length = builder.CreateAdd(each, wide(builder.CreateICmpULT(team, spare)));
      first = builder.CreateAdd(builder.CreateMul(each, team), smaller(team, spare));
    }
    count(first, trips, stride, "chunk", [&](Value* start) {
      Value* end = smaller(builder.CreateAdd(start, length), trips);
      run(start, builder.CreateSub(end, builder.getInt64(1)));
    });
  }

  void amongThreads(Value* first, Value* last, int64_t schedule, Range run) {
    Value *is_last = local("is_last"), *lower = local("lower"), *upper = local("upper");
    call(Entry::DispatchInit,
         {builder.getInt32(schedule), first, last, builder.getInt64(1),
          mark_.getArgOperand(kThreadChunk)},
         "8");
    repeat(
        [&] {
          return builder.CreateIsNotNull(
              call(Entry::DispatchNext, {is_last, lower, upper, local("stride")}, "8"));
        },
        [&] {
          upper_ = upper;
          run(load(lower), load(upper));
        });
    call(Entry::DispatchDeinit);
  }

  // The checker and the passes for `cpu` know this loop by its slots, and its counter's name.
  void iterate(Value* first, Value* last, llvm::function_ref<void(Value*)> body) {
    Value* counter = local(".omp.iv");
    builder.CreateStore(first, counter);
    repeat([&] { return builder.CreateICmpSLE(load(counter), upper_ ? load(upper_) : last); },
           [&] {
             body(load(counter));
             builder.CreateStore(builder.CreateNSWAdd(load(counter), builder.getInt64(1)), counter);
           });
  }

  Value* call(Entry entry, llvm::ArrayRef<Value*> rest = {}, llvm::StringRef index = "") {
    return openmp::emit(builder, entry, place_, thread_, rest, index);
  }

  Value* wide(Value* value) { return builder.CreateZExt(value, builder.getInt64Ty()); }

  llvm::IRBuilder<> builder;

 private:
  Value* query(llvm::StringRef name) {
    return wide(callRuntime(builder, name, builder.getInt32Ty()));
  }
  Value* smaller(Value* a, Value* b) {
    return builder.CreateBinaryIntrinsic(llvm::Intrinsic::umin, a, b);
  }
  Value* load(Value* slot) { return builder.CreateLoad(builder.getInt64Ty(), slot); }
  Value* local(const char* name) {
    llvm::BasicBlock& entry = mark_.getFunction()->getEntryBlock();
    return llvm::IRBuilder<>(&entry, entry.begin())
        .CreateAlloca(builder.getInt64Ty(), nullptr, name);
  }

  void count(Value* first, Value* end, Value* stride, const char* name,
             llvm::function_ref<void(Value*)> body) {
    Value* counter = local(name);
    builder.CreateStore(first, counter);
    repeat([&] { return builder.CreateICmpULT(load(counter), end); },
           [&] {
             body(load(counter));
             builder.CreateStore(builder.CreateAdd(load(counter), stride), counter);
           });
  }

  void repeat(llvm::function_ref<Value*()> condition, llvm::function_ref<void()> body) {
    auto block = [&](const char* name) {
      return llvm::BasicBlock::Create(mark_.getContext(), name, mark_.getFunction());
    };
    llvm::BasicBlock *test = block("chunks.test"), *inside = block("chunks.body"),
                     *done = block("chunks.done");
    builder.CreateBr(test);
    builder.SetInsertPoint(test);
    builder.CreateCondBr(condition(), inside, done);
    builder.SetInsertPoint(inside);
    body();
    builder.CreateBr(test);
    builder.SetInsertPoint(done);
  }

  llvm::CallInst& mark_;
  Value *place_, *thread_;
  Value* upper_ = nullptr;  // the slot of a thread's chunk
};

// Flang's own loop stays, and runs one chunk each time that it is reached.
void applyOnHost(llvm::CallInst& mark) {
  auto is = [](Entry entry) {
    return [=](llvm::CallInst& call) { return openmp::calls(call, entry); };
  };
  openmp::WorksharingLoop start(firstCallAfter(mark, is(Entry::CombinedInit)));
  llvm::CallInst& finish = firstCallAfter(start.call(), is(Entry::ThreadsFini));
  llvm::BasicBlock* after = finish.getParent()->splitBasicBlock(&finish, "chunks.after");
  llvm::Instruction* chunk_done = after->getSinglePredecessor()->getTerminator();

  ChunkLoops loops(mark, start.call(), start.place());
  llvm::IRBuilder<>& builder = loops.builder;
  llvm::Type* type = start.indexType();
  Value* trips = loops.wide(builder.CreateAdd(builder.CreateLoad(type, start.slot(passes::kUpper)),
                                              llvm::ConstantInt::get(type, 1)));
  llvm::BasicBlock* chunk = loops.cut();
  int64_t schedule = constantAt(mark, kThreadSchedule);
  loops.amongTeams(trips, [&](Value* team_first, Value* team_last) {
    loops.amongThreads(
        team_first, team_last, schedule == kNoSchedule ? abi::kStatic : schedule,
        [&](Value* first, Value* last) {
          builder.CreateStore(builder.CreateTrunc(first, type), start.slot(passes::kLower));
          builder.CreateStore(builder.CreateTrunc(last, type), start.slot(passes::kUpper));
          builder.CreateBr(chunk);
          builder.SetInsertPoint(chunk_done->getParent());
          chunk_done->eraseFromParent();
        });
  });
  builder.CreateBr(after);
  start->eraseFromParent();
  finish.eraseFromParent();
}

// A `distribute` is a function of its own.
llvm::CallInst& loopAfter(llvm::CallInst& mark) {
  llvm::CallInst& call = firstCallAfter(mark, [](llvm::CallInst& candidate) {
    llvm::Function* callee = candidate.getCalledFunction();
    return CallbackLoop::is(candidate) ||
           (callee && llvm::any_of(llvm::instructions(*callee), CallbackLoop::is));
  });
  if (CallbackLoop::is(call)) return call;
  llvm::Function* outlined = call.getCalledFunction();
  llvm::InlineFunctionInfo unused;
  llvm::InlineFunction(call, unused, /*MergeAttributes=*/false, nullptr, /*InsertLifetime=*/false);
  outlined->eraseFromParent();
  return firstCallAfter(mark, CallbackLoop::is);
}

void writeChunkLoops(llvm::CallInst& mark, CallbackLoop loop, int64_t schedule) {
  ChunkLoops loops(mark, loop.call(), loop.place());
  llvm::IRBuilder<>& builder = loops.builder;
  Value* trips = loops.wide(loop.trips());
  llvm::BasicBlock* after = loops.cut();

  auto run_chunk = [&](Value* first, Value* last) {
    loops.iterate(first, last, [&](Value* number) {
      loop.callBody(builder, number);
      if (abi::isOrdered(schedule)) loops.call(Entry::DispatchFini, {}, "8");
    });
  };
  auto run_in_team = [&](Value* first, Value* last) {
    loop.isAmongThreads() ? loops.amongThreads(first, last, schedule, run_chunk)
                          : run_chunk(first, last);
  };
  if (loop.isAmongTeams()) {
    loops.amongTeams(trips, run_in_team);
  } else {
    run_in_team(builder.getInt64(0), builder.CreateSub(trips, builder.getInt64(1)));
    if (constantAt(mark, kHasNowait) == 0) loops.call(Entry::Barrier);
  }
  builder.CreateBr(after);
  loop->eraseFromParent();
}

void applyOnDevice(llvm::CallInst& mark, bool is_gpu) {
  int64_t schedule = constantAt(mark, kThreadSchedule);
  bool is_cyclic =
      schedule == abi::kStaticChunked &&
      llvm::PatternMatch::match(mark.getArgOperand(kThreadChunk), llvm::PatternMatch::m_One());
  bool is_usual = schedule == kNoSchedule || (is_gpu ? is_cyclic : schedule == abi::kStatic);
  CallbackLoop loop(loopAfter(mark));
  if (schedule == kNoSchedule) schedule = is_gpu ? abi::kStaticChunked : abi::kStatic;
  if (!is_usual || constantAt(mark, kTeamSchedule) != kNoSchedule)
    return writeChunkLoops(mark, loop, schedule);
  if (constantAt(mark, kHasNowait) != 0) loop.setNowait();
}

void forEachMark(llvm::Module& module, llvm::function_ref<void(llvm::CallInst&)> apply) {
  for (llvm::CallInst* mark : passes::runtimeCalls(module, kScheduleMark)) {
    apply(*mark);
    mark->eraseFromParent();
  }
  if (llvm::Function* declaration = module.getFunction(kScheduleMark))
    declaration->eraseFromParent();
}

}  // namespace

void applyHostSchedules(llvm::Module& host) { forEachMark(host, applyOnHost); }

void applyDeviceSchedules(llvm::Module& device, bool is_gpu) {
  forEachMark(device, [&](llvm::CallInst& mark) { applyOnDevice(mark, is_gpu); });
}

}  // namespace ferry::flang
