#include "driver/fortran/repairs/absent_scalars.h"

#include <algorithm>

#include "driver/fortran/fir/openmp.h"
#include "driver/fortran/fir/privates.h"
#include "driver/fortran/fir/types.h"

namespace ferry::driver {
namespace {

using fir::Builder;
using fir::Op;
using fir::Value;

Value either(const Builder& builder, Value condition, Value chosen, Value other) {
  return builder.create("arith.select", {condition, chosen, other}, {chosen.type()}).result();
}

// The map by which an argument of the region's body gets its value; null if there is none.
Op mapOf(Op target, Value argument) {
  fir::Values copies = fir::targetArguments(target, fir::kTargetPrivates);
  size_t index = std::ranges::find(copies, argument) - copies.begin();
  if (index != copies.size()) argument = fir::Privates(target).original(index);
  return argument ? fir::targetOperandOf(argument).definition() : Op();
}

// Returns the kernel's variable that says whether the argument is present.
Value passSafely(Op target, Op map) {
  Value original = map.operand(0);
  // Where the argument is declared, the stack does not grow with each launch.
  Builder outside(original.definition() ? original.definition() : map);
  Value stand_in = outside.local(fir::pointee(original.type()));
  Value flag = outside.local("i32");

  Builder builder(map);
  Value present = builder.create("fir.is_present", {original}, {"i1"}).result();
  builder.create("fir.store", {builder.convert(present, "i32"), flag});
  Value readable = either(builder, present, original, stand_in);
  map.setOperand(0, readable);
  fir::Values privates = target.segment(fir::kTargetPrivates);
  std::ranges::replace(privates, original, readable);
  target.setSegment(fir::kTargetPrivates, privates);

  fir::passByValue(target, flag);
  return fir::targetArguments(target, fir::kTargetMaps).back();
}

}  // namespace

void repairAbsentScalars(const fir::Module& module) {
  for (Op variable : module.root().nested("hlfir.declare")) {
    Value storage = variable.operand(0);
    if (variable.attribute("fortran_attrs").find("optional") == std::string::npos ||
        !fir::targetOperandOf(storage))
      continue;
    Op target = storage.block().parent(), map = mapOf(target, storage);
    if (!map.is("omp.map.info") || !fir::isMappedByCopy(map)) continue;
    Builder builder(variable);
    Value present = builder.convert(builder.load(passSafely(target, map)), "i1");
    Value absent = builder.create("fir.absent", {}, {storage.type()}).result();
    variable.setOperand(0, either(builder, present, storage, absent));
  }
}

}  // namespace ferry::driver
