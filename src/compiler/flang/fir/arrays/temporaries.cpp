// Flang cannot tell that a private or reduction copy overlaps nothing else, nor that two components
// differ. So `t = t + x(:, i)` takes a temporary from the heap in every iteration. This writes such
// an assignment as a loop.
#include "compiler/flang/fir/arrays/elements.h"
#include "compiler/flang/fir/arrays/overlap.h"
#include "compiler/flang/fir/passes.h"

namespace ferry::flang {
namespace {

// A procedure of the program may read any module variable.
bool isOpaque(Operation* op) {
  auto call = dyn_cast<fir::CallOp>(op);
  return isa<fir::DispatchOp>(op) ||
         (call &&
          (!call.getCallee() || call.getCallee()->getRootReference().getValue().contains("_Q")));
}

// Adds the operations that run for each element of `array`. False unless it is a variable, or an
// elemental expression of variables that serves `user` alone.
bool findElementOps(Value array, Operation* user, std::vector<Operation*>& ops) {
  if (!isa<hlfir::ExprType>(array.getType())) return true;
  auto elemental = array.getDefiningOp<hlfir::ElementalOp>();
  if (!elemental || llvm::any_of(array.getUsers(), [&](Operation* other) {
        return other != user && !isa<hlfir::DestroyOp, hlfir::ShapeOfOp>(other);
      }))
    return false;
  return llvm::all_of(nested(elemental), [&](Operation* op) {
    ops.push_back(op);
    return !isOpaque(op) && llvm::all_of(op->getOperands(), [&](Value operand) {
      return !isa<hlfir::ExprType>(operand.getType()) ||
             (isa<hlfir::ApplyOp>(op) && findElementOps(operand, op, ops));
    });
  });
}

bool puzzlesFlang(Value operand) {
  if (isNumeric(operand.getType())) return false;
  Place place(operand);
  if (!place.variable) return false;
  auto storage = dyn_cast<mlir::BlockArgument>(place.variable.getMemref());
  bool is_copy = storage && isa<omp::BlockArgOpenMPOpInterface>(storage.getOwner()->getParentOp());
  return is_copy || !place.components.empty();
}

bool isPlainArrayAssignment(hlfir::AssignOp assign) {
  Type rhs = assign.getRhs().getType(), lhs = assign.getLhs().getType();
  return !assign.getRealloc() && rankOf(rhs) != 0 && isNumeric(elementType(lhs)) &&
         elementType(lhs) == elementType(rhs) && !fir::isa_volatile_type(lhs) &&
         !fir::isa_volatile_type(rhs);
}

// The descriptor of an argument's copy is set only if a copy is made. LLVM would take the address
// in it to be alive from one iteration to the next, and so leave the copy on the heap.
void clearDescriptorBefore(hlfir::CopyInOp copy_in) {
  Type box = fir::unwrapRefType(copy_in.getTempBox().getType());
  if (rankOf(box) == 0 || !isNumeric(elementType(box))) return;
  Builder builder(copy_in);
  builder.store(builder.emptyDescriptor(box), copy_in.getTempBox());
}

}  // namespace

void avoidArrayTemporaries(Unit& unit) {
  llvm::for_each(nested<hlfir::CopyInOp>(unit.module), clearDescriptorBefore);
  std::vector<hlfir::AssignOp> assignments = nested<hlfir::AssignOp>(unit.module);
  // Expanding one erases its elementals, and with them any assignment inside.
  std::erase_if(assignments, [](hlfir::AssignOp assign) {
    return assign->getParentOfType<hlfir::ElementalOp>() ||
           !assign->getParentOfType<mlir::func::FuncOp>();
  });
  for (hlfir::AssignOp assign : assignments) {
    std::vector<Operation*> ops;
    if (!isPlainArrayAssignment(assign) || !findElementOps(assign.getRhs(), assign, ops)) continue;
    auto is_puzzling = [](Operation* op) { return llvm::any_of(op->getOperands(), puzzlesFlang); };
    if ((is_puzzling(assign) || llvm::any_of(ops, is_puzzling)) &&
        !readsWhatItOverwrites(assign, ops))
      expandToLoops(assign);
  }
}

}  // namespace ferry::flang
