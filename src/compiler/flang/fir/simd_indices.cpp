// After a `simd` loop, Flang stores the index's last value in the region's own copy of the index,
// which is then thrown away. That store would make the threads of a team share the variable, and
// cost the kernel its fast shape, so this removes it.
#include "compiler/flang/fir/constructs.h"
#include "compiler/flang/fir/passes.h"

namespace ferry::flang {
namespace {

void dropStoresIfUnread(Value index, omp::SimdOp simd) {
  auto variable = index.getDefiningOp<hlfir::DeclareOp>();
  omp::MapInfoOp map = variable ? mapOf(variable.getMemref()) : nullptr;
  if (!map || !isByValue(map)) return;
  std::vector<Operation*> stores(index.user_begin(), index.user_end());
  if (std::erase(stores, simd) != 1 || !variable.getOriginalBase().use_empty()) return;
  auto is_store = [&](Operation* user) {
    auto assign = dyn_cast<hlfir::AssignOp>(user);
    return assign && assign.getRhs() != index;
  };
  if (llvm::all_of(stores, is_store))
    for (Operation* store : stores) store->erase();
}

}  // namespace

void dropUnreadSimdIndices(Unit& unit) {
  for (omp::SimdOp simd : nested<omp::SimdOp>(unit.module))
    for (Value index : simd.getPrivateVars()) dropStoresIfUnread(index, simd);
}

}  // namespace ferry::flang
