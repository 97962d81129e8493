#include "compiler/flang/llvm/serial_teams.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/passes/openmp/regions.h"

namespace ferry::flang {

void repairSerialTeams(llvm::Module& host) {
  namespace openmp = passes::openmp;
  using passes::Entry;
  for (openmp::Parallel fork : openmp::Parallel::in(host)) {
    llvm::Use* condition = fork.condition();
    if (!condition || openmp::callsOf(fork.region(), Entry::CombinedInit).empty()) continue;
    llvm::IRBuilder<> builder(&fork.call());
    builder.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(builder.CreateIsNull(*condition),
                                                           fork->getIterator(), false));
    openmp::emit(builder, Entry::PushThreads, fork.place(),
                 openmp::emitThreadNumber(builder, fork.place()), builder.getInt32(1));
    condition->set(builder.getInt32(1));
  }
}

}  // namespace ferry::flang
