#include "compiler/flang/fir/arrays/elements.h"

namespace ferry::flang {
namespace {

hlfir::Entity dereference(Builder& builder, Value variable) {
  return hlfir::derefPointersAndAllocatables(builder.loc, builder, hlfir::Entity(variable));
}

template <typename OfIntegers, typename OfReals>
Value arithmetic(Builder& builder, Value a, Value b) {
  if (a.getType().isIntOrIndex()) return builder.make<OfIntegers>(a, b);
  return builder.make<OfReals>(a, b, arith::FastMathFlags::contract);
}

void expandApply(hlfir::ApplyOp apply) {
  Builder builder(apply);
  apply.replaceAllUsesWith(elementOf(builder, apply.getExpr(), apply.getIndices()));
  apply.erase();
}

Value elementOfElemental(Builder& builder, hlfir::ElementalOp elemental, const Values& indices) {
  mlir::IRMapping map;
  for (auto [argument, index] : llvm::zip(elemental.getIndices(), indices))
    map.map(argument, builder.convert(index, builder.getIndexType()));
  // The copy of the yield holds the result while the elements that it needs are expanded.
  std::vector<Operation*> copies;
  for (Operation& op : *elemental.getBody()) copies.push_back(builder.clone(op, map));
  auto is_inside = [&](Operation* op) {
    return llvm::any_of(copies, [&](Operation* copy) { return op && copy->isAncestor(op); });
  };
  std::vector<hlfir::ApplyOp> inputs;
  for (Operation* copy : copies)
    copy->walk([&](hlfir::ApplyOp apply) {
      if (!is_inside(apply.getExpr().getDefiningOp())) inputs.push_back(apply);
    });
  llvm::for_each(inputs, expandApply);
  Value result = copies.back()->getOperand(0);
  copies.back()->erase();
  return result;
}

Value elementOfProduct(Builder& builder, hlfir::MatmulOp matmul, const Values& indices) {
  Value left = matmul.getLhs(), right = matmul.getRhs(), one = builder.index(1);
  auto loop = builder.make<fir::DoLoopOp>(one, extentsOf(builder, left).back(), one, false, false,
                                          Values{builder.zero(elementType(matmul.getType()))});
  mlir::OpBuilder::InsertionGuard back_outside(builder);
  builder.setInsertionPointToStart(loop.getBody());
  Value k = loop.getInductionVar();
  Values row = rankOf(left.getType()) == 2 ? Values{indices.front(), k} : Values{k};
  Values column = rankOf(right.getType()) == 2 ? Values{k, indices.back()} : Values{k};
  Value factor = elementOf(builder, left, row);
  Value term = multiply(builder, factor, elementOf(builder, right, column));
  builder.make<fir::ResultOp>(add(builder, loop.getRegionIterArgs().front(), term));
  return loop.getResult(0);
}

void eraseIfUnused(hlfir::ElementalOp elemental) {
  if (!llvm::all_of(elemental->getUsers(), llvm::IsaPred<hlfir::DestroyOp>)) return;
  llvm::SetVector<hlfir::ElementalOp> inputs;
  for (hlfir::ApplyOp apply : nested<hlfir::ApplyOp>(elemental))
    if (auto input = apply.getExpr().getDefiningOp<hlfir::ElementalOp>())
      if (!elemental->isAncestor(input)) inputs.insert(input);
  for (Operation* user : llvm::make_early_inc_range(elemental->getUsers())) user->erase();
  elemental.erase();
  llvm::for_each(inputs, eraseIfUnused);
}

}  // namespace

Values extentsOf(Builder& builder, Value array) {
  if (auto shape = array.getDefiningOp<fir::ShapeOp>()) return shape.getExtents();
  return Values(hlfir::genExtentsVector(builder.loc, builder, dereference(builder, array)));
}

Value addressOfElement(Builder& builder, Value variable, const Values& indices) {
  return hlfir::getElementAt(builder.loc, builder, dereference(builder, variable), indices);
}

Value elementOf(Builder& builder, Value array, const Values& indices) {
  if (auto elemental = array.getDefiningOp<hlfir::ElementalOp>())
    return elementOfElemental(builder, elemental, indices);
  if (auto transpose = array.getDefiningOp<hlfir::TransposeOp>())
    return elementOf(builder, transpose.getArray(), {indices[1], indices[0]});
  if (auto matmul = array.getDefiningOp<hlfir::MatmulOp>())
    return elementOfProduct(builder, matmul, indices);
  return hlfir::loadElementAt(builder.loc, builder, dereference(builder, array), indices);
}

void expandToLoops(hlfir::AssignOp assign) {
  auto elemental = assign.getRhs().getDefiningOp<hlfir::ElementalOp>();
  Builder builder(assign);
  hlfir::LoopNest nest =
      hlfir::genLoopNest(builder.loc, builder, extentsOf(builder, assign.getLhs()));
  builder.setInsertionPointToStart(nest.body);
  Value element = elementOf(builder, assign.getRhs(), nest.oneBasedIndices);
  builder.make<hlfir::AssignOp>(element,
                                addressOfElement(builder, assign.getLhs(), nest.oneBasedIndices));
  assign.erase();
  if (elemental) eraseIfUnused(elemental);
}

Value add(Builder& builder, Value a, Value b) {
  return arithmetic<arith::AddIOp, arith::AddFOp>(builder, a, b);
}

Value multiply(Builder& builder, Value a, Value b) {
  return arithmetic<arith::MulIOp, arith::MulFOp>(builder, a, b);
}

}  // namespace ferry::flang
