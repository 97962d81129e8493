#include "compiler/flang/llvm/schedules.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "abi/callback_loops.h"
#include "abi/cpu_runtime.h"
#include "compiler/flang/schedule_mark.h"
#include "compiler/passes/common/runtime_calls.h"
#include "support/error.h"

namespace ferry::flang {
namespace {

using llvm::Value;
using passes::callRuntime;
using passes::externalCallee;

enum CallbackOperand : unsigned { kPlace, kBody, kCaptures, kTrips };
enum HostOperand : unsigned { kLower = 4, kUpper = 5 };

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

  ChunkLoops(llvm::CallInst& mark, llvm::CallInst& replaced)
      : builder(&replaced), mark_(mark), place_(replaced.getArgOperand(kPlace)) {
    thread_ = callRuntime(builder, "__kmpc_global_thread_num", builder.getInt32Ty(), place_);
  }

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
    call("__kmpc_dispatch_init_8", {builder.getInt32(schedule), first, last, builder.getInt64(1),
                                    mark_.getArgOperand(kThreadChunk)});
    repeat(
        [&] {
          return builder.CreateIsNotNull(
              callRuntime(builder, "__kmpc_dispatch_next_8", builder.getInt32Ty(),
                          {place_, thread_, is_last, lower, upper, local("stride")}));
        },
        [&] {
          upper_ = upper;
          run(load(lower), load(upper));
        });
    call("__kmpc_dispatch_deinit");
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

  void call(llvm::StringRef name, llvm::SmallVector<Value*> arguments = {}) {
    arguments.insert(arguments.begin(), {place_, thread_});
    callRuntime(builder, name, builder.getVoidTy(), arguments);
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
  auto is = [](llvm::StringRef prefix) {
    return [=](llvm::CallInst& call) { return externalCallee(call).starts_with(prefix); };
  };
  llvm::CallInst& start = firstCallAfter(mark, is("__kmpc_dist_for_static_init_"));
  llvm::CallInst& finish = firstCallAfter(start, is("__kmpc_for_static_fini"));
  llvm::BasicBlock* after = finish.getParent()->splitBasicBlock(&finish, "chunks.after");
  llvm::Instruction* chunk_done = after->getSinglePredecessor()->getTerminator();

  ChunkLoops loops(mark, start);
  llvm::IRBuilder<>& builder = loops.builder;
  llvm::Type* type = start.getArgOperand(start.arg_size() - 1)->getType();
  Value* trips = loops.wide(builder.CreateAdd(builder.CreateLoad(type, start.getArgOperand(kUpper)),
                                              llvm::ConstantInt::get(type, 1)));
  llvm::BasicBlock* chunk = loops.cut();
  int64_t schedule = constantAt(mark, kThreadSchedule);
  loops.amongTeams(trips, [&](Value* team_first, Value* team_last) {
    loops.amongThreads(
        team_first, team_last, schedule == kNoSchedule ? abi::kStatic : schedule,
        [&](Value* first, Value* last) {
          builder.CreateStore(builder.CreateTrunc(first, type), start.getArgOperand(kLower));
          builder.CreateStore(builder.CreateTrunc(last, type), start.getArgOperand(kUpper));
          builder.CreateBr(chunk);
          builder.SetInsertPoint(chunk_done->getParent());
          chunk_done->eraseFromParent();
        });
  });
  builder.CreateBr(after);
  start.eraseFromParent();
  finish.eraseFromParent();
}

bool isCallbackLoop(const llvm::Instruction& instruction) {
  return externalCallee(instruction).contains("_static_loop_");
}

// A `distribute` is a function of its own.
llvm::CallInst& loopAfter(llvm::CallInst& mark) {
  llvm::CallInst& call = firstCallAfter(mark, [](llvm::CallInst& candidate) {
    llvm::Function* callee = candidate.getCalledFunction();
    return isCallbackLoop(candidate) ||
           (callee && llvm::any_of(llvm::instructions(*callee), isCallbackLoop));
  });
  if (isCallbackLoop(call)) return call;
  llvm::Function* outlined = call.getCalledFunction();
  llvm::InlineFunctionInfo unused;
  llvm::InlineFunction(call, unused, /*MergeAttributes=*/false, nullptr, /*InsertLifetime=*/false);
  outlined->eraseFromParent();
  return firstCallAfter(mark, isCallbackLoop);
}

void writeChunkLoops(llvm::CallInst& mark, llvm::CallInst& loop, int64_t schedule) {
  bool among_teams = externalCallee(loop).contains("_distribute_");
  bool among_threads = externalCallee(loop).contains("_for_");
  auto& body = *llvm::cast<llvm::Function>(loop.getArgOperand(kBody));
  ChunkLoops loops(mark, loop);
  llvm::IRBuilder<>& builder = loops.builder;
  Value* trips = loops.wide(loop.getArgOperand(kTrips));
  llvm::BasicBlock* after = loops.cut();

  auto run_chunk = [&](Value* first, Value* last) {
    loops.iterate(first, last, [&](Value* number) {
      llvm::SmallVector<Value*, 2> arguments = {
          builder.CreateTrunc(number, body.getArg(0)->getType()), loop.getArgOperand(kCaptures)};
      arguments.resize(body.arg_size());
      builder.CreateCall(&body, arguments);
      if (schedule >= abi::kStaticChunked + abi::kOrderedOffset)
        loops.call("__kmpc_dispatch_fini_8");
    });
  };
  auto run_in_team = [&](Value* first, Value* last) {
    among_threads ? loops.amongThreads(first, last, schedule, run_chunk) : run_chunk(first, last);
  };
  if (among_teams) {
    loops.amongTeams(trips, run_in_team);
  } else {
    run_in_team(builder.getInt64(0), builder.CreateSub(trips, builder.getInt64(1)));
    if (constantAt(mark, kHasNowait) == 0) loops.call("__kmpc_barrier");
  }
  builder.CreateBr(after);
  loop.eraseFromParent();
}

void applyOnDevice(llvm::CallInst& mark, bool is_gpu) {
  int64_t schedule = constantAt(mark, kThreadSchedule);
  bool is_cyclic =
      schedule == abi::kStaticChunked &&
      llvm::PatternMatch::match(mark.getArgOperand(kThreadChunk), llvm::PatternMatch::m_One());
  bool is_usual = schedule == kNoSchedule || (is_gpu ? is_cyclic : schedule == abi::kStatic);
  llvm::CallInst& loop = loopAfter(mark);
  if (schedule == kNoSchedule) schedule = is_gpu ? abi::kStaticChunked : abi::kStatic;
  if (!is_usual || constantAt(mark, kTeamSchedule) != kNoSchedule)
    return writeChunkLoops(mark, loop, schedule);
  if (constantAt(mark, kHasNowait) != 0) {
    llvm::Use& flags = loop.getArgOperandUse(loop.arg_size() - 1);
    flags.set(llvm::ConstantInt::get(flags->getType(), abi::kLoopHasNowait));
  }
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
