#include "driver/fortran/repairs/absent_arrays.h"

#include <algorithm>

#include "driver/fortran/fir/openmp.h"
#include "driver/fortran/fir/types.h"

namespace ferry::driver {
namespace {

using fir::Op;
using fir::Value;

Value null(const fir::Builder& builder) {
  return builder.create("fir.zero_bits", {}, {"i64"}).result();
}

Value emptyDescriptor(const fir::Builder& builder, const std::string& type) {
  Value nothing = builder.index(0);
  size_t rank = fir::rankOf(type);
  Value data =
      builder.create("fir.zero_bits", {}, {fir::referenceTo(fir::valueType(type))}).result();
  Op shape = builder.create("fir.shape", fir::Values(rank, nothing),
                            {fmt::format("!fir.shape<{}>", rank)});
  fir::Values length(fir::elementType(type).ends_with(",?>") ? 1 : 0, nothing);
  return builder.createSegmented("fir.embox", {{data}, shape.results(), {}, length, {}}, {type})
      .result();
}

// The mapped descriptor is a temporary, filled by `if (present(x)) temporary = x`.
void clearBefore(Op store) {
  Op guard = store.parent();
  Value temporary = store.operand(1);
  if (!guard.operand(0).definition().is("fir.is_present") ||
      !temporary.definition().is("fir.alloca") || guard.contains(temporary.definition()))
    return;
  if (std::ranges::none_of(temporary.users(), [](Op user) { return user.is("omp.map.info"); }))
    return;
  fir::Builder builder(guard);
  builder.create("fir.store",
                 {emptyDescriptor(builder, fir::pointee(temporary.type())), temporary});
}

void makeAbsentIfNull(Op variable) {
  fir::Builder builder(variable);
  Value box = variable.operand(0);
  Value data = builder.create("fir.box_addr", {box}, {fir::referenceTo(fir::valueType(box.type()))})
                   .result();
  Value missing = builder
                      .create("arith.cmpi", {builder.convert(data, "i64"), null(builder)}, {"i1"},
                              {{"predicate", "0 : i64"}})  // equal
                      .result();
  Value absent = builder.create("fir.absent", {}, {box.type()}).result();
  variable.setOperand(
      0, builder.create("arith.select", {missing, absent, box}, {box.type()}).result());
}

}  // namespace

void repairAbsentArrays(const fir::Module& module) {
  for (Op variable : module.root().nested("hlfir.declare")) {
    if (variable.attribute("fortran_attrs").find("optional") == std::string::npos) continue;
    Value storage = variable.operand(0);
    if (!storage.type().starts_with("!fir.box<") || fir::rankOf(storage.type()) == 0) continue;
    if (fir::targetOperandOf(storage)) {
      makeAbsentIfNull(variable);
      continue;
    }
    for (Value box : variable.results())
      for (Op store : box.users())
        if (store.is("fir.store") && store.parent().is("fir.if")) clearBefore(store);
  }
}

}  // namespace ferry::driver
