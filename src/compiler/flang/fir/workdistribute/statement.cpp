#include "compiler/flang/fir/workdistribute/statement.h"

#include <mlir/Dialect/Complex/IR/Complex.h>
#include <mlir/Dialect/Math/IR/Math.h>

#include "compiler/flang/fir/arrays/overlap.h"
#include "compiler/flang/fir/constructs.h"

namespace ferry::flang::workdistribute {
namespace {

bool isExpression(Value value) { return isa<hlfir::ExprType>(value.getType()); }

bool isUsedOutside(const std::vector<Operation*>& ops) {
  auto inside = [&](Operation* user) {
    return llvm::any_of(ops, [&](Operation* op) { return op->isAncestor(user); });
  };
  return llvm::any_of(ops, [&](Operation* op) { return !llvm::all_of(op->getUsers(), inside); });
}

bool hasPlainOperands(Operation* product) {
  Type type = elementType(product->getResult(0).getType());
  return (type.isSignlessInteger() || type.isF32() || type.isF64()) &&
         llvm::all_of(product->getOperandTypes(),
                      [&](Type operand) { return elementType(operand) == type; });
}

// Whether every iteration can repeat the operation, or compute just its own element of it.
bool worksPerElement(Operation* op) {
  if (auto elemental = dyn_cast<hlfir::ElementalOp>(op))
    return !elemental.isOrdered() && isNumeric(elementType(elemental.getType()));
  if (isa<hlfir::MatmulOp>(op))
    return hasPlainOperands(op) && llvm::none_of(op->getOperands(), isExpression);
  if (isa<hlfir::NoReassocOp>(op)) return !isExpression(op->getResult(0));
  if (isa<fir::CallOp>(op)) return llvm::all_of(op->getOperandTypes(), isNumeric);
  return isa<fir::AddrOfOp, fir::BoxAddrOp, fir::BoxDimsOp, fir::ConvertOp, fir::ExtractValueOp,
             fir::InsertValueOp, fir::LoadOp, fir::ReboxOp, fir::ShapeOp, fir::ShapeShiftOp,
             fir::ShiftOp, fir::UndefOp, fir::AddcOp, fir::SubcOp, fir::MulcOp, fir::NegcOp,
             hlfir::DeclareOp, hlfir::DesignateOp, hlfir::DestroyOp, hlfir::ShapeOfOp,
             hlfir::TransposeOp>(op) ||
         isa<arith::ArithDialect, mlir::math::MathDialect, mlir::complex::ComplexDialect>(
             op->getDialect());
}

// The host launches the kernel with the loop's trip count, so it must be able to compute that.
bool hostCanCompute(Value value, Operation* construct) {
  Operation* op = value.getDefiningOp();
  if (!op) {
    Value operand = targetOperandOf(value);
    return operand && (mapOf(value) || operand.getType() == value.getType());
  }
  if (isa<fir::LoadOp>(op) && !isDescriptor(value.getType()))
    if (hlfir::DeclareOp variable = declarationOf(value);
        variable && isAssigned(variable, construct))
      return false;
  if (auto elemental = dyn_cast<hlfir::ElementalOp>(op))
    return hostCanCompute(elemental.getShape(), construct);
  return worksPerElement(op) && !isExpression(value) &&
         llvm::all_of(op->getOperands(), [&](Value v) { return hostCanCompute(v, construct); });
}

// `s = sum(x)` with no DIM= or MASK=, or `s = dot_product(x, y)`.
bool isSum(const Statement& statement) {
  Operation* root = statement.rhs().getDefiningOp();
  bool plain_sum = isResultOf<hlfir::SumOp>(statement.rhs()) && root->getNumOperands() == 1;
  return (plain_sum || isResultOf<hlfir::DotProductOp>(statement.rhs())) &&
         hasPlainOperands(root) && isResultOf<hlfir::DeclareOp>(statement.lhs()) &&
         statement.lhs().getType() == fir::ReferenceType::get(statement.rhs().getType());
}

bool usesArrays(const Statement& statement) {
  auto is_array = [](Type type) { return rankOf(type) > 0; };
  return llvm::any_of(statement.ops, [&](Operation* op) {
    return !isa<hlfir::DesignateOp, fir::LoadOp, fir::BoxDimsOp>(op) &&
           (llvm::any_of(op->getOperandTypes(), is_array) || !nested(op).empty());
  });
}

Plan oneThread(const Statement& statement, const char* obstacle) {
  return {Method::OneThread, usesArrays(statement) ? obstacle : ""};
}

}  // namespace

// A statement's operations end with its assignment and with whatever then frees its temporaries.
std::vector<Statement> statementsOf(Operation* construct) {
  std::vector<Statement> statements;
  Statement current;
  int assignments = 0;
  for (Operation& op : bodyOf(construct).without_terminator()) {
    current.ops.push_back(&op);
    if (isa<hlfir::AssignOp, hlfir::RegionAssignOp>(op))
      current.assign = ++assignments == 1 ? dyn_cast<hlfir::AssignOp>(op) : nullptr;
    if (assignments == 0 || isUsedOutside(current.ops)) continue;
    statements.push_back(std::exchange(current, {}));
    assignments = 0;
  }
  if (!current.ops.empty()) statements.push_back({current.ops, {}});
  return statements;
}

bool isAssigned(hlfir::DeclareOp variable, Operation* construct) {
  return llvm::any_of(nested(construct), [&](Operation* op) {
    if (auto assign = dyn_cast<hlfir::AssignOp>(op))
      return declarationOf(assign.getLhs()) == variable;
    auto yield = dyn_cast<hlfir::YieldOp>(op);
    return yield && declarationOf(yield.getEntity()) == variable;
  });
}

Value shapeSource(const Statement& statement, Method method) {
  return method == Method::Sum ? statement.rhs().getDefiningOp()->getOperand(0) : statement.lhs();
}

Plan planFor(const Statement& statement, Operation* construct) {
  if (!statement.assign) return oneThread(statement, "its left side has a vector subscript");
  bool sum = isSum(statement);
  if (!sum && rankOf(statement.lhs().getType()) == 0)
    return oneThread(statement, "of the reductions, only a whole SUM or DOT_PRODUCT is spread");
  if (!isNumeric(elementType(statement.lhs().getType())))
    return oneThread(statement, "its elements are not numbers");
  for (Operation* op : statement.ops)
    if (op != statement.assign && !(sum && op == statement.rhs().getDefiningOp()) &&
        !worksPerElement(op))
      return oneThread(statement, "its right side is not elemental; assign the rest to a variable");
  bool overlaps = readsWhatItOverwrites(statement.assign, statement.ops);
  if (sum && overlaps) return oneThread(statement, "the sum depends on its own variable");
  Method method = sum ? Method::Sum : overlaps ? Method::ThroughBuffer : Method::Elementwise;
  if (!hostCanCompute(shapeSource(statement, method), construct))
    return oneThread(statement, "its bounds are computed on the device");
  return {method, ""};
}

}  // namespace ferry::flang::workdistribute
