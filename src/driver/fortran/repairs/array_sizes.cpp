#include "driver/fortran/repairs/array_sizes.h"

#include "driver/fortran/fir/elements.h"
#include "driver/fortran/fir/openmp.h"
#include "driver/fortran/fir/types.h"

namespace ferry::driver {
namespace {

using fir::Builder;
using fir::Op;
using fir::Value;

std::string countName(Op declaration) {
  return "size(" + declaration.stringAttribute("uniq_name") + ")";
}

// The descriptor, or its address, outside the target region; null if there is none.
Value onHost(Op declaration) {
  Value variable = fir::targetOperandOf(declaration.operand(0));
  if (!variable) return {};
  if (variable.definition().is("omp.map.info")) variable = variable.definition().operand(0);
  if (fir::isDescriptorReference(variable.type())) return variable;
  Op outside = fir::declarationOf(variable);
  return outside && outside.result().type().starts_with("!fir.box<") ? outside.result() : Value();
}

void passCount(Op target, Value array, const std::string& name) {
  Builder builder(target);
  Value count =
      builder
          .create("arith.divsi",
                  {spanOf(builder, array).bytes, builder.integer(Parts(array).bytes, "i64")},
                  {"i64"})
          .result();
  // Where the array is declared, the stack does not grow with each launch.
  Value variable = Builder(array.definition() ? array.definition() : target).local("i64");
  builder.create("fir.store", {count, variable});
  fir::passByValue(target, variable).setStringAttribute("name", name);
}

}  // namespace

Parts::Parts(Value array) : type(fir::elementType(array.type())) {
  if (type.starts_with("complex<")) type = fir::pointee(type);
  if (type == "i32" || type == "f32") bytes = 4;
  if (type == "i64" || type == "f64") bytes = 8;
}

Span spanOf(const Builder& builder, Value array) {
  Value box = fir::isDescriptorReference(array.type()) ? builder.load(array) : array;
  auto apply = [&](const std::string& name, Value a, Value b) {
    return builder.create("arith." + name, {a, b}, {"index"}).result();
  };
  Value zero = builder.index(0), one = builder.index(1), low = zero, filled = one;
  Value high = builder.create("fir.box_elesize", {box}, {"index"}).result();
  for (size_t i = 0; i < fir::rankOf(array.type()); i++) {
    Op dimension =
        builder.create("fir.box_dims", {box, builder.index(i)}, {"index", "index", "index"});
    Value reach = apply("muli", apply("subi", dimension.result(1), one), dimension.result(2));
    low = apply("addi", low, apply("minsi", reach, zero));
    high = apply("addi", high, apply("maxsi", reach, zero));
    filled = apply("minsi", filled, apply("maxsi", dimension.result(1), zero));
  }
  Value first =
      builder.create("fir.box_addr", {box}, {fir::referenceTo(fir::valueType(array.type()))})
          .result();
  return {builder.convert(first, "!fir.ref<i8>"), builder.convert(low, "i64"),
          builder.convert(apply("muli", apply("subi", high, low), filled), "i64")};
}

bool hasUnknownSize(Value array) {
  return fir::valueType(array.type()).find("?x") != std::string::npos;
}

void passArrayCounts(const fir::Module& module) {
  for (Op teams : module.root().nested("omp.teams")) {
    if (!teams.parent().is("omp.target")) continue;
    fir::Values arrays = teams.segment(fir::kTeamsReductions);
    for (size_t index = 0; index < arrays.size(); index++) {
      Value array = arrays[index];
      if (!hasUnknownSize(array) || !Parts(array).areReal() || Parts(array).bytes == 0 ||
          fir::reducesByMinOrMax(teams, index))
        continue;
      Op declaration = fir::declarationOf(array);
      if (Value outside = declaration ? onHost(declaration) : Value())
        passCount(teams.parent(), outside, countName(declaration));
    }
  }
}

Value hostCountOf(Op teams, Value array) {
  Op declaration = fir::declarationOf(array);
  if (!declaration || !teams.parent().is("omp.target")) return {};
  for (Value argument : fir::targetArguments(teams.parent(), fir::kTargetMaps))
    if (fir::targetOperandOf(argument).definition().stringAttribute("name") ==
        countName(declaration))
      return argument;
  return {};
}

}  // namespace ferry::driver
