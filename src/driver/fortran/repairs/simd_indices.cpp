#include "driver/fortran/repairs/simd_indices.h"

#include <algorithm>

#include "driver/fortran/fir/openmp.h"

namespace ferry::driver {
namespace {

using fir::Op;
using fir::Value;

constexpr size_t kSimdPrivates = 5;  // an operand segment

bool endsWithRegion(Op variable) {
  Value operand = variable ? fir::targetOperandOf(variable.operand(0)) : Value();
  return operand && operand.definition().is("omp.map.info") &&
         fir::isMappedByCopy(operand.definition());
}

void dropStoresIfUnread(Value index, Op simd) {
  Op variable = index.definition();
  if (!variable.is("hlfir.declare") || !endsWithRegion(variable)) return;
  std::vector<Op> stores = index.users();
  if (std::erase(stores, simd) != 1 || !variable.result(1).users().empty()) return;
  auto is_store = [&](Op user) { return user.is("hlfir.assign") && user.operand(0) != index; };
  if (std::ranges::all_of(stores, is_store))
    for (Op store : stores) store.erase();
}

}  // namespace

void dropUnreadSimdIndices(const fir::Module& device) {
  for (Op simd : device.root().nested("omp.simd"))
    for (Value index : simd.segment(kSimdPrivates)) dropStoresIfUnread(index, simd);
}

}  // namespace ferry::driver
