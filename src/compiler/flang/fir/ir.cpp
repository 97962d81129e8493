#include "compiler/flang/fir/ir.h"

#include <mlir/Interfaces/SideEffectInterfaces.h>

namespace ferry::flang {

Builder::Builder(Operation* before)
    : FirOpBuilder(before, fir::getKindMapping(before)), loc(before->getLoc()) {}

Value Builder::emptyDescriptor(Type box) {
  Type data = valueType(box);
  Values extents(rankOf(box), index(0)), length;
  if (fir::characterWithDynamicLen(elementType(box))) length.push_back(index(0));
  Value shape = extents.empty() ? Value() : make<fir::ShapeOp>(extents).getResult();
  return make<fir::EmboxOp>(box, zero(getRefType(data)), shape, Value(), length);
}

fir::CallOp Builder::call(Unit& unit, const std::string& name, const Values& arguments,
                          llvm::ArrayRef<Type> results) {
  auto callee = unit.symbols.lookup<mlir::func::FuncOp>(name);
  if (!callee) {
    callee = mlir::func::FuncOp::create(
        loc, name, getFunctionType(mlir::ValueRange(arguments).getTypes(), results));
    callee.setPrivate();
    unit.symbols.insert(callee);
  }
  return make<fir::CallOp>(callee, arguments);
}

void eraseIfDead(Operation* op) {
  llvm::SetVector<Operation*> work;
  if (op) work.insert(op);
  while (!work.empty()) {
    Operation* next = work.pop_back_val();
    if (!next->use_empty() ||
        !(isa<omp::MapInfoOp, omp::MapBoundsOp>(next) || mlir::wouldOpBeTriviallyDead(next)))
      continue;
    next->walk([&](Operation* inner) {
      for (Value operand : inner->getOperands())
        if (Operation* source = operand.getDefiningOp(); source && !next->isAncestor(source))
          work.insert(source);
    });
    next->erase();
  }
}

SourceLocation locationOf(Operation* op) {
  auto place = op->getLoc()->findInstanceOf<mlir::FileLineColLoc>();
  if (!place) return {};
  return {place.getFilename().str(), place.getLine(), place.getColumn()};
}

void warn(const Unit& unit, Operation* where, const std::string& message) {
  if (unit.warns) printDiagnostic("warning", locationOf(where), message);
}

Type valueType(Type type) {
  Type inner = fir::dyn_cast_ptrOrBoxEleTy(type);
  return inner ? valueType(inner) : type;
}

Type elementType(Type type) { return hlfir::getFortranElementType(valueType(type)); }

int rankOf(Type type) {
  if (auto expression = dyn_cast<hlfir::ExprType>(type)) return expression.getRank();
  auto array = dyn_cast<fir::SequenceType>(valueType(type));
  return array ? array.getDimension() : 0;
}

Value descriptorPutIn(Value variable) {
  if (isResultOf<fir::AllocaOp>(variable) && isDescriptorReference(variable.getType()) &&
      !declarationOn(variable))
    for (Operation* user : variable.getUsers())
      if (auto store = dyn_cast<fir::StoreOp>(user)) return store.getValue();
  return {};
}

Value containerOf(Value address) {
  if (isResultOf<hlfir::DesignateOp, fir::LoadOp, fir::ConvertOp, fir::ReboxOp, fir::EmboxOp,
                 fir::BoxAddrOp, fir::CoordinateOp, fir::UnboxCharOp, fir::EmboxCharOp>(address))
    return address.getDefiningOp()->getOperand(0);
  return descriptorPutIn(address);
}

hlfir::DeclareOp declarationOf(Value address) {
  while (address && !isResultOf<hlfir::DeclareOp>(address)) address = containerOf(address);
  return address ? address.getDefiningOp<hlfir::DeclareOp>() : nullptr;
}

hlfir::DeclareOp declarationOn(Value argument) {
  for (Operation* user : argument.getUsers()) {
    if (auto variable = dyn_cast<hlfir::DeclareOp>(user)) return variable;
    if (isa<fir::UnboxCharOp, fir::ConvertOp>(user))
      if (hlfir::DeclareOp variable = declarationOn(user->getResult(0))) return variable;
  }
  return {};
}

fir::GlobalOp globalOf(hlfir::DeclareOp variable, Unit& unit) {
  Value storage = variable.getMemref();
  while (storage && !isResultOf<fir::AddrOfOp, fir::LoadOp>(storage))
    storage = containerOf(storage);
  auto address = storage ? storage.getDefiningOp<fir::AddrOfOp>() : nullptr;
  return address ? unit.symbols.lookup<fir::GlobalOp>(address.getSymbol().getRootReference())
                 : nullptr;
}

std::string sourceName(llvm::StringRef unique_name) {
  if (!unique_name.starts_with("_Q")) return unique_name.str();
  // Only the scopes' marks are capitals. A list item's text may have more, after its first name.
  size_t end_of_name = unique_name.find_first_of("(%");
  llvm::StringRef name =
      unique_name.substr(unique_name.take_front(end_of_name).find_last_of("EC") + 1);
  return (end_of_name == llvm::StringRef::npos ? name.rtrim("), ") : name).str();
}

}  // namespace ferry::flang
