// NVIDIA's intrinsics, as the PTX manual defines them. Grids and teams have one dimension.
#include <llvm/ADT/StringSwitch.h>

#include "compiler/passes/sim/vendor_primitives.h"

namespace ferry::passes::sim {
namespace {

using abi::sim::Team;
using abi::sim::WarpOp;
using Lowered = std::optional<llvm::Value*>;

constexpr unsigned kLanes = 32;

Lowered laneMask(llvm::StringRef relation, Builder& builder) {
  llvm::Value* own = builder.CreateShl(builder.getInt32(1), builder.lane(kLanes));
  llvm::Value* below = builder.CreateSub(own, builder.getInt32(1));
  if (relation == "eq") return own;
  if (relation == "lt") return below;
  if (relation == "ge") return builder.CreateNot(below);
  llvm::Value* up_to = builder.CreateOr(below, own);
  return relation == "le" ? up_to : builder.CreateNot(up_to);
}

Lowered specialRegister(llvm::StringRef name, llvm::Type* type, Builder& builder) {
  auto [base, axis] = name.split('.');
  auto field = llvm::StringSwitch<std::optional<size_t>>(base)
                   .Case("tid", offsetof(Team, thread))
                   .Case("ntid", offsetof(Team, threads))
                   .Case("ctaid", offsetof(Team, index))
                   .Case("nctaid", offsetof(Team, teams))
                   .Default(std::nullopt);
  if (field) return axis == "x" ? builder.field(*field, type) : builder.getInt32(base[0] == 'n');
  if (base == "laneid") return builder.lane(kLanes);
  if (base == "warpsize") return builder.getInt32(kLanes);
  if (base == "warpid")
    return builder.CreateUDiv(builder.field(offsetof(Team, thread), type),
                              builder.getInt32(kLanes));
  if (base == "lanemask") return laneMask(axis, builder);
  if (base == "clock" || base == "clock64" || base == "globaltimer")
    return builder.CreateTrunc(builder.call(Hook::Nanoseconds), type);
  return std::nullopt;
}

// barrier.cta.{sync,arrive,red.OP}[.aligned].{all,count}(id, [count], [predicate])
Lowered barrier(llvm::StringRef name, llvm::CallInst& call, Builder& builder) {
  llvm::Value* id = call.getArgOperand(0);
  llvm::Value* count = name.ends_with(".count") ? call.getArgOperand(1) : builder.getInt32(0);
  if (name.starts_with("arrive")) return builder.call(Hook::Arrive, {id, count});
  if (name.starts_with("sync"))
    return builder.call(Hook::Barrier, {id, count, builder.getInt32(0)});
  bool is_and = name.starts_with("red.and");
  llvm::Value* vote = call.getArgOperand(call.arg_size() - 1);
  vote = builder.CreateZExt(is_and ? builder.CreateNot(vote) : vote, builder.getInt32Ty());
  llvm::Value* votes = builder.call(Hook::Barrier, {id, count, vote});
  if (name.starts_with("red.popc")) return votes;
  return is_and ? builder.CreateIsNull(votes) : builder.CreateIsNotNull(votes);
}

// shfl.sync.MODE.TYPE(mask, value, b, c). `c` holds a clamp and, from bit 8, a segment mask.
Lowered shuffle(llvm::StringRef mode, llvm::CallInst& call, Builder& builder) {
  llvm::Value* lane = builder.lane(kLanes);
  llvm::Value* b = builder.CreateAnd(call.getArgOperand(2), kLanes - 1);
  llvm::Value* clamp = builder.CreateAnd(call.getArgOperand(3), kLanes - 1);
  llvm::Value* segment =
      builder.CreateAnd(builder.CreateLShr(call.getArgOperand(3), 8), kLanes - 1);
  auto in_segment = [&](llvm::Value* offset) {
    return builder.CreateOr(builder.CreateAnd(lane, segment),
                            builder.CreateAnd(offset, builder.CreateNot(segment)));
  };
  llvm::Value* source = mode == "up"     ? builder.CreateSub(lane, b)
                        : mode == "down" ? builder.CreateAdd(lane, b)
                        : mode == "bfly" ? builder.CreateXor(lane, b)
                                         : in_segment(b);
  llvm::Value* valid = mode == "up" ? builder.CreateICmpSGE(source, in_segment(clamp))
                                    : builder.CreateICmpSLE(source, in_segment(clamp));
  llvm::Value* value = call.getArgOperand(1);
  llvm::Value* word = builder.warpOp(WarpOp::Shuffle, call.getArgOperand(0), value,
                                     builder.CreateSelect(valid, source, lane));
  value = builder.fromWord(word, value->getType());
  if (!call.getType()->isStructTy()) return value;
  llvm::Value* pair = builder.CreateInsertValue(llvm::PoisonValue::get(call.getType()), value, 0);
  return builder.CreateInsertValue(pair, valid, 1);
}

Lowered vote(llvm::StringRef name, llvm::CallInst& call, Builder& builder) {
  if (!name.consume_back(".sync")) return std::nullopt;
  llvm::Value* predicate = call.getArgOperand(1);
  auto lanes_with = [&](llvm::Value* condition) {
    return builder.warpOp(WarpOp::Ballot, call.getArgOperand(0), condition);
  };
  if (name == "ballot") return builder.fromWord(lanes_with(predicate), call.getType());
  if (name == "any") return builder.CreateIsNotNull(lanes_with(predicate));
  llvm::Value* all = builder.CreateIsNull(lanes_with(builder.CreateNot(predicate)));
  return name == "all" ? all : builder.CreateOr(all, builder.CreateIsNull(lanes_with(predicate)));
}

Lowered warpOperation(llvm::StringRef name, llvm::CallInst& call, Builder& builder) {
  if (name.consume_front("shfl.sync.")) return shuffle(name.split('.').first, call, builder);
  if (name.consume_front("vote.")) return vote(name, call, builder);
  if (name == "bar.warp.sync") return builder.warpOp(WarpOp::Sync, call.getArgOperand(0));
  if (name == "activemask")
    return builder.fromWord(builder.warpOp(WarpOp::Ballot, nullptr, builder.getTrue()),
                            call.getType());
  if (name.starts_with("match.any.sync"))
    return builder.fromWord(
        builder.warpOp(WarpOp::Match, call.getArgOperand(0), call.getArgOperand(1)),
        call.getType());
  return std::nullopt;
}

}  // namespace

Lowered lowerNvvm(llvm::StringRef name, llvm::CallInst& call, Builder& builder) {
  if (name.consume_front("read.ptx.sreg.")) return specialRegister(name, call.getType(), builder);
  if (name.consume_front("barrier.cta.")) return barrier(name, call, builder);
  if (name == "membar.cta") return nullptr;
  if (name.starts_with("membar."))
    return builder.CreateFence(llvm::AtomicOrdering::SequentiallyConsistent);
  if (name == "nanosleep") return sleep(builder);
  if (name == "exit") return builder.call(Hook::Stop, {builder.constant(abi::sim::Stop::Exit)});
  if (name == "isspacep.shared") return isInSharedMemory(call.getArgOperand(0), builder);
  if (name == "isspacep.local") return isInPrivateMemory(call.getArgOperand(0), builder);
  if (name == "isspacep.global")
    return builder.CreateNot(builder.CreateOr(isInSharedMemory(call.getArgOperand(0), builder),
                                              isInPrivateMemory(call.getArgOperand(0), builder)));
  return warpOperation(name, call, builder);
}

}  // namespace ferry::passes::sim
