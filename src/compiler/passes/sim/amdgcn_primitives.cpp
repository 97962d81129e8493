// AMD's intrinsics. Those that cross lanes take no mask: they act on the
// lanes that execute them together. Grids and teams have one dimension.
#include "compiler/passes/sim/vendor_primitives.h"

namespace ferry::passes::sim {
namespace {

using abi::sim::Team;
using abi::sim::WarpOp;
using Lowered = std::optional<llvm::Value*>;

// mbcnt.{lo,hi}(mask, base) adds the lanes below this one that are in one half of a mask.
llvm::Value* countLanesBelow(bool high_half, llvm::CallInst& call, Builder& builder,
                             unsigned lanes) {
  llvm::Value* lane = builder.CreateZExt(builder.lane(lanes), builder.getInt64Ty());
  llvm::Value* below = builder.CreateNot(builder.CreateShl(builder.getInt64(~0ULL), lane));
  below = builder.CreateTrunc(builder.CreateLShr(below, high_half ? 32 : 0), builder.getInt32Ty());
  llvm::Value* count = builder.CreateUnaryIntrinsic(
      llvm::Intrinsic::ctpop, builder.CreateAnd(below, call.getArgOperand(0)));
  return builder.CreateAdd(count, call.getArgOperand(1));
}

Lowered identity(llvm::StringRef name, llvm::CallInst& call, Builder& builder, unsigned lanes) {
  llvm::Type* type = call.getType();
  if (name == "workitem.id.x") return builder.field(offsetof(Team, thread), type);
  if (name == "workgroup.id.x") return builder.field(offsetof(Team, index), type);
  if (name.starts_with("workitem.id.") || name.starts_with("workgroup.id."))
    return builder.getInt32(0);
  if (name == "wavefrontsize") return builder.getInt32(lanes);
  if (name.starts_with("mbcnt."))
    return countLanesBelow(name.ends_with("hi"), call, builder, lanes);
  if (name == "implicitarg.ptr")
    return builder.CreateAddrSpaceCast(builder.fieldAddress(offsetof(Team, implicit_arguments)),
                                       type);
  if (name == "dispatch.ptr")
    return builder.CreateAddrSpaceCast(builder.fieldAddress(offsetof(Team, dispatch_packet)), type);
  return std::nullopt;
}

Lowered waveOperation(llvm::StringRef name, llvm::CallInst& call, Builder& builder,
                      unsigned lanes) {
  if (name == "wave.barrier") return builder.warpOp(WarpOp::Sync, nullptr);
  if (!call.getType()->isSized() || call.getDataLayout().getTypeSizeInBits(call.getType()) > 64)
    return std::nullopt;
  auto apply = [&](WarpOp op, llvm::Value* value, llvm::Value* lane = nullptr) {
    if (lane) lane = builder.CreateAnd(lane, lanes - 1);
    return builder.fromWord(builder.warpOp(op, nullptr, value, lane), call.getType());
  };
  auto argument = [&](unsigned index) { return call.getArgOperand(index); };
  if (name == "ballot") return apply(WarpOp::Ballot, argument(0));
  if (name == "readfirstlane") return apply(WarpOp::FirstLane, argument(0));
  if (name == "readlane") return apply(WarpOp::Shuffle, argument(0), argument(1));
  if (name == "ds.bpermute")  // its address counts bytes
    return apply(WarpOp::Shuffle, argument(1), builder.CreateLShr(argument(0), 2));
  return std::nullopt;
}

}  // namespace

Lowered lowerAmdgcn(llvm::StringRef name, llvm::CallInst& call, Builder& builder, unsigned lanes) {
  if (Lowered value = identity(name, call, builder, lanes)) return value;
  if (name == "s.barrier")
    return builder.call(Hook::Barrier,
                        {builder.getInt32(0), builder.getInt32(0), builder.getInt32(0)});
  if (name == "s.sleep") return sleep(builder);
  if (name == "s.waitcnt" || name == "s.setprio" || name == "sched.barrier") return nullptr;
  if (name == "s.memtime") return builder.call(Hook::Nanoseconds);
  if (name == "s.memrealtime") return steadyClock(builder);
  if (name == "endpgm") return builder.call(Hook::Stop, {builder.constant(abi::sim::Stop::Exit)});
  if (name == "is.shared") return isInSharedMemory(call.getArgOperand(0), builder);
  if (name == "is.private") return isInPrivateMemory(call.getArgOperand(0), builder);
  return waveOperation(name, call, builder, lanes);
}

llvm::Value* steadyClock(Builder& builder) {
  constexpr uint64_t kNanosecondsPerTick = 10;
  return builder.CreateUDiv(builder.call(Hook::Nanoseconds), builder.getInt64(kNanosecondsPerTick));
}

}  // namespace ferry::passes::sim
