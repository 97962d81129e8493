#include "driver/fortran/fir/overlap.h"

#include <algorithm>

#include "driver/fortran/fir/openmp.h"
#include "driver/fortran/fir/types.h"

namespace ferry::driver::fir {
namespace {

bool isTarget(const Place& place) {
  return place.through_pointer ||
         place.variable.attribute("fortran_attrs").find("target") != std::string::npos;
}

bool mayAlias(const Place& a, const Place& b) {
  if (a.variable != b.variable || a.through_pointer || b.through_pointer)
    return (isTarget(a) && isTarget(b)) || a.variable == b.variable;
  auto [in_a, in_b] = std::ranges::mismatch(a.components, b.components);
  return in_a == a.components.end() || in_b == b.components.end();
}

// What the operation's result is a part of, or another name for; null if nothing.
Value whole(Op op) {
  if (op.is("hlfir.declare")) {
    Value outside = targetOperandOf(op.operand(0));
    if (outside && outside.definition().is("omp.map.info")) return outside.definition().operand(0);
    return op.operand(0);
  }
  if (Value descriptor = descriptorPutIn(op)) return descriptor;
  return declarationOf(op.result()) ? op.operand(0) : Value();
}

bool isLeftSide(Value array, Value lhs) {
  if (!isDescriptorReference(lhs.type())) return isSame(array, lhs);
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
  if (op.is("fir.load")) return isDescriptorReference(op.operand(0).type());
  return op.is("hlfir.designate") || op.is("fir.box_dims") || op.is("fir.box_addr") ||
         op.is("fir.rebox") || op.is("fir.convert");
}

}  // namespace

bool isSame(Value a, Value b) {
  if (a == b) return true;
  Op x = a.definition();
  Op y = b.definition();
  if (!x || !y || a.type() != b.type() || x.name() != y.name() || x.is("hlfir.declare") ||
      x.is("fir.call"))
    return false;
  for (const char* name : {"value", "predicate", "component", "is_triplet", "complex_part"})
    if (x.attribute(name) != y.attribute(name)) return false;
  auto position = [](Op op, Value result) {
    Values results = op.results();
    return std::ranges::find(results, result) - results.begin();
  };
  return position(x, a) == position(y, b) && std::ranges::equal(x.operands(), y.operands(), isSame);
}

Place::Place(Value address) {
  for (; address; address = address.definition() ? whole(address.definition()) : Value()) {
    Op op = address.definition();
    std::string type = address.type();
    through_pointer |= type.starts_with("!fir.ptr<") || type.starts_with("!fir.box<!fir.ptr<") ||
                       type.starts_with("!fir.class<!fir.ptr<");
    if (op.is("hlfir.declare")) variable = op;
    if (op.is("hlfir.designate") && !op.attribute("component").empty())
      components.insert(components.begin(), op.attribute("component"));
  }
}

bool readsWhatItOverwrites(Op assign, std::vector<Op> ops) {
  Value lhs = assign.operand(1);
  Place written(lhs);
  if (!written.variable) return true;
  for (Op op : std::vector(ops)) std::ranges::copy(op.nested(), std::back_inserter(ops));
  bool transposes = std::ranges::any_of(ops, [](Op op) { return op.is("hlfir.transpose"); });

  auto conflicts = [&](Value read) {
    if (isNumeric(read.type())) return false;
    Place place(read);
    return place.variable && mayAlias(place, written) && (transposes || !isOwnElement(read, lhs));
  };
  return conflicts(assign.operand(0)) || std::ranges::any_of(ops, [&](Op op) {
           return op != assign && !onlyComputesAddress(op) &&
                  std::ranges::any_of(op.operands(), conflicts);
         });
}

}  // namespace ferry::driver::fir
