#include "driver/fortran/repairs/character_scalars.h"

#include "driver/fortran/fir/openmp.h"

namespace ferry::driver {

void repairCharacterScalars(const fir::Module& module) {
  for (fir::Op target : module.root().nested("omp.target")) {
    for (fir::Value argument : fir::targetArguments(target, fir::kTargetMaps)) {
      fir::Op map = fir::targetOperandOf(argument).definition();
      bool character = argument.type().starts_with("!fir.ref<!fir.char<");
      if (!character || !fir::isMappedByCopy(map) || !fir::hasMapFlag(map, "implicit")) continue;
      fir::mapByReference(map);
      fir::addMapFlag(map, "to");
      fir::addMapFlag(map, "from");
    }
  }
}

}  // namespace ferry::driver
