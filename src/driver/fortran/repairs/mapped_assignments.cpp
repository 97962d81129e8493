#include "driver/fortran/repairs/mapped_assignments.h"

#include <algorithm>

#include "driver/fortran/fir/openmp.h"
#include "driver/fortran/fir/types.h"

namespace ferry::driver {
namespace {

using fir::Op;
using fir::Value;

bool isMapped(Op variable, const fir::Module& module) {
  Value storage = variable.operand(0);
  if (Value operand = fir::targetOperandOf(storage)) return operand.definition().is("omp.map.info");
  Op global = storage.definition().is("fir.address_of")
                  ? module.symbol(storage.definition().attribute("symbol"))
                  : Op();
  return global && !global.attribute("omp.declare_target").empty();
}

// A region may allocate a variable that was mapped unallocated, if it deallocates it again.
bool mayBeDeallocated(Value address) {
  return std::ranges::any_of(address.users(), [&](Op user) {
    if (user.is("hlfir.designate") || user.is("fir.load")) return mayBeDeallocated(user.result());
    bool escapes = user.is("fir.store") || user.is("fir.convert") || user.is("fir.call");
    return escapes && fir::isDescriptorReference(address.type());
  });
}

Value withOwnTypeDescription(const fir::Builder& builder, Value array) {
  std::string type = array.type();
  if (!type.starts_with("!fir.box<") || !fir::elementType(type).starts_with("!fir.type<"))
    return array;
  return builder
      .createSegmented("fir.rebox", {{array}, {}, {}}, {"!fir.box<" + fir::valueType(type) + ">"})
      .result();
}

}  // namespace

void simplifyMappedAssignments(const fir::Module& device) {
  for (Op assign : device.root().nested("hlfir.assign")) {
    Value lhs = assign.operand(1);
    if (assign.attribute("realloc").empty() || !lhs.type().starts_with("!fir.ref<!fir.box<"))
      continue;
    Op variable = fir::declarationOf(lhs);
    if (!variable || !isMapped(variable, device)) continue;
    if (std::ranges::any_of(variable.results(), mayBeDeallocated)) continue;
    fir::Builder builder(assign);
    Value array = builder.load(lhs);
    if (fir::rankOf(array.type()) == 0 && fir::isNumeric(fir::valueType(array.type())))
      array = builder.create("fir.box_addr", {array}, {fir::pointee(array.type())}).result();
    builder.create("hlfir.assign", {assign.operand(0), array});
    assign.erase();
  }
}

void repairTypeDescriptions(const fir::Module& device) {
  for (Op assign : device.root().nested("hlfir.assign")) {
    fir::Builder builder(assign);
    if (!assign.attribute("realloc").empty()) continue;
    for (size_t side : {0, 1})
      assign.setOperand(side, withOwnTypeDescription(builder, assign.operand(side)));
  }
}

}  // namespace ferry::driver
