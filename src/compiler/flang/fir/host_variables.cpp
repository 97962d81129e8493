// Flang hands every internal procedure a tuple of the host's variables that any of them uses, and
// cannot bring that into a target region. A procedure that uses none of them needs no tuple:
//
//   omp.target { call f(x, %tuple) }     -->     omp.target { call f(x, null) }
#include <mlir/Interfaces/SideEffectInterfaces.h>

#include "compiler/flang/fir/ir.h"
#include "compiler/flang/fir/missing_clauses.h"

namespace ferry::flang {
namespace {

// Null unless the call is of an internal procedure that takes a tuple, which is its last argument.
mlir::func::FuncOp internalCallee(fir::CallOp call, Unit& unit) {
  auto callee = call.getCallee()
                    ? unit.symbols.lookup<mlir::func::FuncOp>(call.getCallee()->getRootReference())
                    : nullptr;
  return callee && !callee.isExternal() && fir::hasHostAssociationArgument(callee) ? callee
                                                                                   : nullptr;
}

// Each such procedure starts by declaring all of the tuple's variables.
void eraseUnusedDeclarations(mlir::func::FuncOp procedure) {
  for (Operation& op : llvm::make_early_inc_range(llvm::reverse(procedure.front()))) {
    auto variable = dyn_cast<hlfir::DeclareOp>(op);
    if (op.use_empty() &&
        (variable ? attributesOf(variable).isHostAssoc() : mlir::wouldOpBeTriviallyDead(&op)))
      op.erase();
  }
}

void requireNoHostVariables(mlir::func::FuncOp procedure, fir::CallOp from_region,
                            llvm::DenseSet<Operation*>& seen, Unit& unit) {
  if (!seen.insert(procedure).second) return;
  eraseUnusedDeclarations(procedure);
  for (Operation* user : procedure.getArguments().back().getUsers()) {
    auto call = dyn_cast<fir::CallOp>(user);
    mlir::func::FuncOp callee = call ? internalCallee(call, unit) : nullptr;
    if (!callee)
      failAt(locationOf(from_region),
             "this call in a target region reaches an internal procedure that uses variables of "
             "its host; pass them as arguments");
    requireNoHostVariables(callee, from_region, seen, unit);
  }
}

}  // namespace

void dropUnusedHostVariables(Unit& unit) {
  llvm::DenseSet<Operation*> seen;
  for (omp::TargetOp target : nested<omp::TargetOp>(unit.module))
    for (fir::CallOp call : nested<fir::CallOp>(target))
      if (mlir::func::FuncOp callee = internalCallee(call, unit)) {
        requireNoHostVariables(callee, call, seen, unit);
        unsigned last = call->getNumOperands() - 1;
        call->setOperand(last, Builder(call).zero(call->getOperand(last).getType()));
      }
}

}  // namespace ferry::flang
