#include "driver/fortran/workdistribute/statement.h"

#include <algorithm>
#include <set>

#include "driver/fortran/fir/openmp.h"
#include "driver/fortran/fir/overlap.h"
#include "driver/fortran/fir/types.h"

namespace ferry::driver::workdistribute {
namespace {

using fir::Op;
using fir::Value;

bool isExpression(Value value) { return value.type().starts_with("!hlfir.expr<"); }

bool isIntegerOrReal(const std::string& type) {
  return type.starts_with('i') || type == "f32" || type == "f64";
}

bool endsStatement(Op op) { return op.is("hlfir.assign") || op.is("hlfir.region_assign"); }

bool isUsedOutside(const std::vector<Op>& ops) {
  auto inside = [&](Op user) {
    return std::ranges::any_of(ops, [&](Op op) { return op.contains(user); });
  };
  return std::ranges::any_of(ops, [&](Op op) {
    return std::ranges::any_of(
        op.results(), [&](Value result) { return !std::ranges::all_of(result.users(), inside); });
  });
}

bool hasPlainOperands(Op product) {
  std::string type = fir::elementType(product.result().type());
  return isIntegerOrReal(type) && std::ranges::all_of(product.operands(), [&](Value operand) {
           return fir::elementType(operand.type()) == type;
         });
}

// Whether every iteration can repeat the operation, or compute just its own element of it.
bool worksPerElement(Op op) {
  static const std::set<std::string_view> kCheap = {
      "fir.address_of",   "fir.box_addr",   "fir.box_dims",    "fir.convert",   "fir.extract_value",
      "fir.insert_value", "fir.load",       "fir.rebox",       "fir.shape",     "fir.shape_shift",
      "fir.shift",        "fir.undefined",  "fir.addc",        "fir.subc",      "fir.mulc",
      "fir.negc",         "hlfir.declare",  "hlfir.designate", "hlfir.destroy", "hlfir.no_reassoc",
      "hlfir.shape_of",   "hlfir.transpose"};
  std::string_view name = op.name();
  if (op.is("hlfir.elemental"))
    return !op.attribute("unordered").empty() &&
           fir::isNumeric(fir::elementType(op.result().type()));
  if (op.is("hlfir.matmul"))
    return hasPlainOperands(op) && std::ranges::none_of(op.operands(), isExpression);
  if (op.is("hlfir.no_reassoc")) return !isExpression(op.result());
  if (op.is("fir.call"))
    return std::ranges::all_of(op.operands(), [](Value v) { return fir::isNumeric(v.type()); });
  return kCheap.contains(name) || name.starts_with("arith.") || name.starts_with("math.") ||
         name.starts_with("complex.");
}

// The host launches the kernel with the loop's trip count, so it must be able to compute that.
bool hostCanCompute(Value value, Op construct) {
  Op op = value.definition();
  if (!op) {
    Value operand = fir::targetOperandOf(value);
    return operand && (operand.definition().is("omp.map.info") || operand.type() == value.type());
  }
  if (op.is("fir.load") && !fir::isDescriptorReference(op.operand(0).type()))
    if (Op variable = fir::declarationOf(value); variable && isAssigned(variable, construct))
      return false;
  if (op.is("hlfir.elemental")) return hostCanCompute(op.operand(0), construct);
  return worksPerElement(op) && !isExpression(value) &&
         std::ranges::all_of(op.operands(), [&](Value v) { return hostCanCompute(v, construct); });
}

// `s = sum(x)` with no DIM= or MASK=, or `s = dot_product(x, y)`.
bool isSum(const Statement& statement) {
  Op root = statement.rhs().definition();
  bool plain_sum = root.is("hlfir.sum") && root.operands().size() == 1;
  return (plain_sum || root.is("hlfir.dot_product")) && hasPlainOperands(root) &&
         statement.lhs().definition().is("hlfir.declare") &&
         statement.lhs().type() == fir::referenceTo(root.result().type());
}

bool usesArrays(const Statement& statement) {
  auto is_array = [](Value value) { return fir::rankOf(value.type()) > 0; };
  return std::ranges::any_of(statement.ops, [&](Op op) {
    bool selects = op.is("hlfir.designate") || op.is("fir.load") || op.is("fir.box_dims");
    return !selects && (std::ranges::any_of(op.operands(), is_array) || !op.nested().empty());
  });
}

Plan oneThread(const Statement& statement, const char* obstacle) {
  return {Method::OneThread, usesArrays(statement) ? obstacle : ""};
}

}  // namespace

// A statement's operations end with its assignment and with whatever then frees its temporaries.
std::vector<Statement> statementsOf(Op construct) {
  std::vector<Statement> statements;
  Statement current;
  int assignments = 0;
  for (Op op : construct.body().ops()) {
    if (op.is("omp.terminator")) break;
    current.ops.push_back(op);
    if (endsStatement(op)) current.assign = ++assignments == 1 && op.is("hlfir.assign") ? op : Op();
    if (assignments == 0 || isUsedOutside(current.ops)) continue;
    statements.push_back(std::exchange(current, {}));
    assignments = 0;
  }
  if (!current.ops.empty()) statements.push_back({current.ops, {}});
  return statements;
}

bool isAssigned(Op variable, Op construct) {
  return std::ranges::any_of(construct.nested(), [&](Op op) {
    if (op.is("hlfir.assign")) return fir::declarationOf(op.operand(1)) == variable;
    return op.is("hlfir.yield") && fir::declarationOf(op.operand(0)) == variable;
  });
}

Value shapeSource(const Statement& statement, Method method) {
  return method == Method::Sum ? statement.rhs().definition().operand(0) : statement.lhs();
}

Plan planFor(const Statement& statement, Op construct) {
  if (!statement.assign) return oneThread(statement, "its left side has a vector subscript");
  bool sum = isSum(statement);
  if (!sum && fir::rankOf(statement.lhs().type()) == 0)
    return oneThread(statement, "of the reductions, only a whole SUM or DOT_PRODUCT is spread");
  if (!fir::isNumeric(fir::elementType(statement.lhs().type())))
    return oneThread(statement, "its elements are not numbers");
  for (Op op : statement.ops)
    if (op != statement.assign && !(sum && op == statement.rhs().definition()) &&
        !worksPerElement(op))
      return oneThread(statement, "its right side is not elemental; assign the rest to a variable");

  bool overlaps = fir::readsWhatItOverwrites(statement.assign, statement.ops);
  if (sum && overlaps) return oneThread(statement, "the sum depends on its own variable");
  Method method = sum ? Method::Sum : overlaps ? Method::ThroughBuffer : Method::Elementwise;
  if (!hostCanCompute(shapeSource(statement, method), construct))
    return oneThread(statement, "its bounds are computed on the device");
  return {method, ""};
}

}  // namespace ferry::driver::workdistribute
