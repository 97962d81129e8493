#include "compiler/flang/llvm/teams_reductions.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/passes/openmp/regions.h"
#include "compiler/passes/openmp/synchronization.h"

namespace ferry::flang {
namespace {

namespace openmp = passes::openmp;
using passes::Entry;

llvm::GlobalVariable* createLock(llvm::Module& host) {
  auto* type = llvm::ArrayType::get(llvm::Type::getInt64Ty(host.getContext()), 4);
  return new llvm::GlobalVariable(host, type, /*isConstant=*/false,
                                  llvm::GlobalValue::InternalLinkage,
                                  llvm::Constant::getNullValue(type), "ferry.teams_lock");
}

// The merge goes on up to the call that ends the reduction. Flang's other way is atomic.
void lockMerge(openmp::Reduction reduction) {
  auto* choice = llvm::cast<llvm::SwitchInst>(reduction->user_back());
  llvm::ConstantInt* merges = llvm::IRBuilder<>(choice).getInt32(openmp::Reduction::kMerges);
  llvm::BasicBlock* merge = choice->findCaseValue(merges)->getCaseSuccessor();
  llvm::Value* lock = createLock(*reduction->getModule());
  auto call_before = [&](llvm::Instruction& next, Entry entry) {
    llvm::IRBuilder<> builder(&next);
    openmp::emit(builder, entry, reduction.place(), reduction.thread(), lock);
  };
  call_before(*merge->getFirstInsertionPt(), Entry::Critical);
  for (llvm::BasicBlock* block : llvm::depth_first(merge))
    for (llvm::Instruction& instruction : *block)
      if (openmp::calls(instruction, Entry::EndReduce))
        return call_before(instruction, Entry::EndCritical);
}

}  // namespace

void repairTeamsReductions(llvm::Module& host) {
  for (openmp::Teams teams : openmp::Teams::in(host)) {
    // OpenMP allows no barrier directly in a teams region, so none of these is the user's. The
    // reduction has a wait of its own.
    openmp::eraseCalls(openmp::callsOf(teams.region(), Entry::Barrier));
    for (openmp::Parallel parallel : openmp::Parallel::in(teams.region()))
      llvm::for_each(openmp::Reduction::in(parallel.region()), lockMerge);
  }
}

}  // namespace ferry::flang
