// In device code, Flang compiles `y = 2 * y` for an allocatable y to a temporary on the heap and a
// call that may reallocate y. OpenMP forbids reallocating a mapped array, so this leaves Flang a
// plain assignment, which it turns into a loop.
#include "compiler/flang/fir/constructs.h"
#include "compiler/flang/fir/passes.h"

namespace ferry::flang {
namespace {

bool isMapped(hlfir::DeclareOp variable, Unit& unit) {
  fir::GlobalOp global = globalOf(variable, unit);
  return mapOf(variable.getMemref()) ||
         (global && cast<omp::DeclareTargetInterface>(*global).isDeclareTarget());
}

// A region may allocate a variable that was mapped unallocated, if it deallocates it again.
bool mayBeDeallocated(Value address) {
  return llvm::any_of(address.getUsers(), [&](Operation* user) {
    if (isa<hlfir::DesignateOp, fir::LoadOp>(user)) return mayBeDeallocated(user->getResult(0));
    return isa<fir::StoreOp, fir::ConvertOp, fir::CallOp>(user) &&
           isDescriptorReference(address.getType());
  });
}

void dropReallocation(hlfir::AssignOp assign, Unit& unit) {
  Value lhs = assign.getLhs();
  hlfir::DeclareOp variable = declarationOf(lhs);
  if (!isa<fir::BoxType>(fir::unwrapRefType(lhs.getType())) || !variable ||
      !isMapped(variable, unit) || llvm::any_of(variable.getResults(), mayBeDeallocated))
    return;
  Builder builder(assign);
  Value array = builder.load(lhs);
  if (isNumeric(valueType(array.getType()))) array = builder.make<fir::BoxAddrOp>(array);
  assign.getLhsMutable().assign(array);
  assign.setRealloc(false);
  assign.setKeepLhsLengthIfRealloc(false);
}

}  // namespace

void simplifyMappedAssignments(Unit& unit) {
  for (hlfir::AssignOp assign : nested<hlfir::AssignOp>(unit.module))
    if (assign.getRealloc()) dropReallocation(assign, unit);
}

}  // namespace ferry::flang
