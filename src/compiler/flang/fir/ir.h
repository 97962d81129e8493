// Small tools for reading and building HLFIR.
#pragma once

#include <flang/Optimizer/Builder/FIRBuilder.h>
#include <flang/Optimizer/Builder/HLFIRTools.h>
#include <flang/Optimizer/HLFIR/HLFIROps.h>
#include <fmt/format.h>
#include <mlir/Dialect/OpenMP/OpenMPDialect.h>
#include <mlir/IR/IRMapping.h>

#include <string>
#include <vector>

#include "compiler/flang/fir/unit.h"

namespace ferry::flang {

namespace omp = mlir::omp;
namespace arith = mlir::arith;
using llvm::cast;
using llvm::dyn_cast;
using llvm::isa;
using mlir::Operation;
using mlir::Type;
using mlir::Value;
using Values = llvm::SmallVector<Value>;

// Adds operations before one that exists, and gives them its source location.
class Builder : public fir::FirOpBuilder {
 public:
  explicit Builder(Operation* before);

  template <typename Op, typename... Arguments>
  Op make(Arguments&&... arguments) {
    return Op::create(*this, loc, std::forward<Arguments>(arguments)...);
  }

  Value index(int64_t number) { return createIntegerConstant(loc, getIndexType(), number); }
  Value integer(int64_t number, unsigned bits) {
    return createIntegerConstant(loc, getIntegerType(bits), number);
  }
  Value zero(Type type) { return make<fir::ZeroOp>(type); }
  Value convert(Value value, Type type) { return createConvert(loc, type, value); }
  Value load(Value reference) { return make<fir::LoadOp>(reference); }
  void store(Value value, Value reference) { make<fir::StoreOp>(value, reference); }
  Value select(Value condition, Value chosen, Value other) {
    return make<arith::SelectOp>(condition, chosen, other);
  }
  Value isPresent(Value argument) { return make<fir::IsPresentOp>(getI1Type(), argument); }
  Type bytePointer() { return getRefType(getI8Type()); }

  // The address of a new variable, which is made once and not each time that this place is reached.
  Value local(Type type) { return createTemporary(loc, type); }
  // A descriptor with no data and no elements.
  Value emptyDescriptor(Type box);
  // Of a procedure, which this declares if need be.
  fir::CallOp call(Unit& unit, const std::string& name, const Values& arguments,
                   llvm::ArrayRef<Type> results = {});

  mlir::Location loc;
};

// Everything of that kind inside, parents before their children.
template <typename Op = Operation*>
std::vector<Op> nested(Operation* root) {
  std::vector<Op> found;
  root->walk<mlir::WalkOrder::PreOrder>([&](Op op) {
    if (Operation* same = op; same != root) found.push_back(op);
  });
  return found;
}

template <typename... Ops>
bool isResultOf(Value value) {
  return llvm::isa_and_nonnull<Ops...>(value.getDefiningOp());
}

// Erases an operation with no effect and no users, and then likewise what gave its operands.
void eraseIfDead(Operation* op);

SourceLocation locationOf(Operation* op);
void warn(const Unit& unit, Operation* where, const std::string& message);

// Each of these looks through references and descriptors.
Type valueType(Type type);
Type elementType(Type type);
int rankOf(Type type);

// An integer, real, complex or logical value.
inline bool isNumeric(Type type) { return fir::isa_trivial(type) && !fir::isa_ref_type(type); }
inline bool isDescriptor(Type type) { return isa<fir::BaseBoxType>(type); }
// The address of an allocatable's or a pointer's descriptor.
inline bool isDescriptorReference(Type type) { return fir::isBoxAddress(type); }

// Flang stores a descriptor in a temporary for a clause that needs its address. Null for any other
// value.
Value descriptorPutIn(Value variable);
// What an address or a descriptor is a part of, or another form of; null if nothing.
Value containerOf(Value address);
// The variable at the end of that chain; null if there is none.
hlfir::DeclareOp declarationOf(Value address);
// The declaration that gives an argument of a construct's body its name; null if there is none.
hlfir::DeclareOp declarationOn(Value argument);
// The global that holds a variable; null if there is none.
fir::GlobalOp globalOf(hlfir::DeclareOp variable, Unit& unit);
inline fir::FortranVariableOpInterface attributesOf(hlfir::DeclareOp variable) { return variable; }
// "x" for _QMmFfEx.
std::string sourceName(llvm::StringRef unique_name);
inline std::string nameOf(hlfir::DeclareOp variable) { return sourceName(variable.getUniqName()); }

}  // namespace ferry::flang
