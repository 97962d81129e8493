#include "driver/fortran/repairs/mapped_scalars.h"

#include "driver/fortran/fir/openmp.h"

namespace ferry::driver {
namespace {

using fir::Op;
using fir::Value;

// No variable may be in both a map clause and a private clause that the user wrote.
Value explicitlyMapped(Op target, const std::string& name) {
  for (Value argument : fir::targetArguments(target, fir::kTargetMaps)) {
    Op map = fir::targetOperandOf(argument).definition();
    if (map.stringAttribute("name") == name && !fir::hasMapFlag(map, "implicit") &&
        !fir::isMappedByCopy(map) && map.segment(fir::kMapMembers).empty())
      return argument;
  }
  return {};
}

}  // namespace

void repairMappedScalars(const fir::Module& module) {
  for (Op target : module.root().nested("omp.target")) {
    for (Value copy : fir::targetArguments(target, fir::kTargetPrivates)) {
      for (Op variable : copy.users()) {
        if (!variable.is("hlfir.declare")) continue;
        Value mapped =
            explicitlyMapped(target, fir::sourceName(variable.stringAttribute("uniq_name")));
        if (mapped && mapped.type() == copy.type()) variable.setOperand(0, mapped);
      }
    }
  }
}

}  // namespace ferry::driver
