#include "compiler/passes/cpu/blocks/static_shares.h"

#include "compiler/passes/common/runtime_calls.h"
#include "compiler/passes/cpu/regions/constructs.h"

namespace ferry::passes::cpu {
namespace {

// Its first chunk, and the distance to each next one. All are offsets of 64 bits.
struct Share {
  llvm::Value* begin;
  llvm::Value* length;
  llvm::Value* stride;
  llvm::Value* has_last;
};

class Sharer {
 public:
  Sharer(llvm::IRBuilder<>& builder, llvm::Value* trips, llvm::Value* member, llvm::Value* members)
      : builder_(builder),
        trips_(trips),
        member_(builder.CreateZExt(member, trips->getType())),
        members_(builder.CreateZExt(members, trips->getType())),
        one_(builder.getInt64(1)) {}

  Share evenly() {
    llvm::Value* size = builder_.CreateUDiv(trips_, members_);
    llvm::Value* longer = builder_.CreateURem(trips_, members_);
    llvm::Value* begin =
        builder_.CreateAdd(builder_.CreateMul(member_, size), min(member_, longer));
    llvm::Value* length = builder_.CreateAdd(
        size, builder_.CreateZExt(builder_.CreateICmpULT(member_, longer), size->getType()));
    return {begin, length, toEnd(begin),
            builder_.CreateICmpEQ(builder_.CreateAdd(member_, one_), min(trips_, members_))};
  }

  Share inChunks(llvm::Value* chunk) {
    llvm::Value* chunks = divideUp(trips_, chunk);
    llvm::Value* begin = builder_.CreateSelect(builder_.CreateICmpULT(member_, chunks),
                                               builder_.CreateMul(member_, chunk), trips_);
    llvm::Value* has_next = builder_.CreateICmpULT(builder_.CreateAdd(member_, members_), chunks);
    return {begin, min(chunk, builder_.CreateSub(trips_, begin)),
            builder_.CreateSelect(has_next, builder_.CreateMul(members_, chunk), toEnd(begin)),
            builder_.CreateICmpEQ(builder_.CreateURem(builder_.CreateSub(chunks, one_), members_),
                                  member_)};
  }

  Share inMultiplesOf(llvm::Value* chunk) {
    return inChunks(builder_.CreateMul(chunk, divideUp(divideUp(trips_, members_), chunk)));
  }

 private:
  llvm::Value* min(llvm::Value* one, llvm::Value* other) {
    return builder_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, one, other);
  }
  llvm::Value* toEnd(llvm::Value* begin) {
    return builder_.CreateBinaryIntrinsic(llvm::Intrinsic::umax, builder_.CreateSub(trips_, begin),
                                          one_);
  }
  llvm::Value* divideUp(llvm::Value* positive, llvm::Value* by) {
    return builder_.CreateAdd(builder_.CreateUDiv(builder_.CreateSub(positive, one_), by), one_);
  }

  llvm::IRBuilder<>& builder_;
  llvm::Value *trips_, *member_, *members_, *one_;
};

}  // namespace

// A loop with no iterations is shared as if it had one, and then keeps its bounds.
void expandStaticShare(openmp::WorksharingLoop init, llvm::Value* member, llvm::Value* members) {
  llvm::IRBuilder<> builder(&init.call());
  llvm::Type *type = init.indexType(), *wide = builder.getInt64Ty();
  llvm::Value* one = llvm::ConstantInt::get(type, 1);
  llvm::Value *lower = builder.CreateLoad(type, init.slot(kLower)),
              *upper = builder.CreateLoad(type, init.slot(kUpper));
  llvm::Value* some =
      init.isSigned() ? builder.CreateICmpSLE(lower, upper) : builder.CreateICmpULE(lower, upper);
  llvm::Value* span = builder.CreateSelect(some, builder.CreateSub(upper, lower),
                                           llvm::Constant::getNullValue(type));
  Sharer sharer(builder, builder.CreateAdd(builder.CreateZExt(span, wide), builder.getInt64(1)),
                member, members);
  llvm::Value* chunk = builder.CreateZExt(
      builder.CreateBinaryIntrinsic(llvm::Intrinsic::smax, init.chunk(), one), wide);
  abi::Schedule schedule = init.schedule();
  Share share = schedule == abi::kStatic || schedule == abi::kDistribute ? sharer.evenly()
                : schedule == abi::kStaticSimd ? sharer.inMultiplesOf(chunk)
                                               : sharer.inChunks(chunk);
  llvm::Value* first = builder.CreateAdd(lower, builder.CreateTrunc(share.begin, type));
  llvm::Value* last =
      builder.CreateSub(builder.CreateAdd(first, builder.CreateTrunc(share.length, type)), one);
  builder.CreateStore(builder.CreateSelect(some, first, lower), init.slot(kLower));
  builder.CreateStore(builder.CreateSelect(some, last, upper), init.slot(kUpper));
  builder.CreateStore(builder.CreateTrunc(share.stride, type), init.slot(kStride));
  builder.CreateStore(
      builder.CreateZExt(builder.CreateAnd(some, share.has_last), builder.getInt32Ty()),
      init.slot(kIsLast));
  init->eraseFromParent();
}

}  // namespace ferry::passes::cpu
