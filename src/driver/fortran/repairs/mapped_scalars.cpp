#include "driver/fortran/repairs/mapped_scalars.h"

#include "driver/fortran/fir/openmp.h"
#include "driver/fortran/fir/privates.h"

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
    fir::Privates privates(target);
    for (size_t index = privates.names().size(); index-- > 0;) {
      Value copy = privates.copy(index), mapped;
      for (Op variable : copy.users())
        if (variable.is("hlfir.declare"))
          mapped = explicitlyMapped(target, fir::sourceName(variable.stringAttribute("uniq_name")));
      if (mapped && mapped.type() == copy.type()) privates.replace(index, mapped);
    }
  }
}

}  // namespace ferry::driver
