#include "driver/fortran/workdistribute/overlap.h"

#include <algorithm>

#include "driver/fortran/fir/openmp.h"
#include "driver/fortran/fir/types.h"

namespace ferry::driver::workdistribute {
namespace {

using fir::Op;
using fir::Value;

// A POINTER, a TARGET, an equivalenced variable, or one with a pointer component.
bool canBeAliased(Op variable) {
  return variable.attribute("fortran_attrs").find("target") != std::string::npos ||
         variable.result().type().find("!fir.ptr<") != std::string::npos;
}

bool mayAlias(Op a, Op b) { return a == b || (canBeAliased(a) && canBeAliased(b)); }

// Flang evaluates each mention of a section anew.
bool isSame(Value a, Value b) {
  if (a == b) return true;
  Op x = a.definition();
  Op y = b.definition();
  if (!x || !y || x.name() != y.name() || x.is("hlfir.declare") || x.is("fir.call")) return false;
  for (const char* name : {"value", "predicate", "component", "is_triplet", "complex_part"})
    if (x.attribute(name) != y.attribute(name)) return false;
  auto position = [](Op op, Value result) {
    fir::Values results = op.results();
    return std::ranges::find(results, result) - results.begin();
  };
  return position(x, a) == position(y, b) && std::ranges::equal(x.operands(), y.operands(), isSame);
}

bool isLeftSide(Value array, Value lhs) {
  if (!fir::isDescriptorReference(lhs.type())) return isSame(array, lhs);
  return array.definition().is("fir.load") && isSame(array.definition().operand(0), lhs);
}

// In an elemental, a subscript is its index, plus an offset if the lower bound is not 1.
bool isOwnElement(Value address, Value lhs) {
  Op element = address.definition();
  if (!element.is("hlfir.designate") || !element.parent().is("hlfir.elemental")) return false;
  auto follows = [](Value subscript, Value index) {
    Op sum = subscript.definition();
    return subscript == index || (sum.is("arith.addi") && sum.operand(0) == index);
  };
  constexpr size_t kSubscripts = 2;
  return isLeftSide(element.operand(0), lhs) &&
         std::ranges::equal(element.segment(kSubscripts), element.parent().body().arguments(),
                            follows);
}

bool onlyComputesAddress(Op op) {
  if (op.is("fir.load")) return fir::isDescriptorReference(op.operand(0).type());
  return op.is("hlfir.designate") || op.is("fir.box_dims") || op.is("fir.box_addr") ||
         op.is("fir.rebox") || op.is("fir.convert");
}

}  // namespace

bool readsWhatItOverwrites(const Statement& statement) {
  Op written = fir::declarationOf(statement.lhs());
  if (!written) return true;
  std::vector<Op> ops = statement.ops;
  for (Op op : statement.ops) std::ranges::copy(op.nested(), std::back_inserter(ops));
  bool transposes = std::ranges::any_of(ops, [](Op op) { return op.is("hlfir.transpose"); });

  auto conflicts = [&](Value read) {
    Op variable = fir::isNumeric(read.type()) ? Op() : fir::declarationOf(read);
    return variable && mayAlias(variable, written) &&
           (transposes || !isOwnElement(read, statement.lhs()));
  };
  return std::ranges::any_of(ops, [&](Op op) {
    if (op == statement.assign) return conflicts(statement.rhs());
    return !onlyComputesAddress(op) && std::ranges::any_of(op.operands(), conflicts);
  });
}

}  // namespace ferry::driver::workdistribute
