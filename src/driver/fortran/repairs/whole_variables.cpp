#include "driver/fortran/repairs/whole_variables.h"

#include <algorithm>

#include "driver/fortran/fir/openmp.h"

namespace ferry::driver {
namespace {

// Such a component's descriptor has this name, and its data has none.
bool isAddedByFlang(fir::Value member) {
  fir::Op map = member.definition();
  return map.stringAttribute("name").ends_with(".implicit_map") ||
         !map.segment(fir::kMapPointer).empty();
}

}  // namespace

void repairWholeVariables(const fir::Module& module) {
  for (fir::Op map : module.root().nested("omp.map.info")) {
    fir::Values members = map.segment(fir::kMapMembers);
    if (map.attribute("partial_map") == "true" && members.size() > 1 &&
        std::ranges::all_of(members, isAddedByFlang))
      map.setAttribute("partial_map", "false");
  }
}

}  // namespace ferry::driver
