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

void removeMembers(fir::Op target, fir::Op map) {
  for (fir::Value member : map.segment(fir::kMapMembers)) {
    fir::Values maps = target.segment(fir::kTargetMaps);
    auto position = std::ranges::find(maps, member);
    fir::Value argument = fir::targetArguments(target, fir::kTargetMaps)[position - maps.begin()];
    fir::Values arguments = target.body().arguments();
    target.body().eraseArgument(std::ranges::find(arguments, argument) - arguments.begin());
    maps.erase(position);
    target.setSegment(fir::kTargetMaps, maps);
  }
  map.setSegment(fir::kMapMembers, {});
  map.removeAttribute("members_index");
}

}  // namespace

void repairWholeVariables(const fir::Module& module) {
  for (fir::Op target : module.root().nested("omp.target")) {
    for (fir::Op map : fir::mapsOf(target)) {
      fir::Values members = map.segment(fir::kMapMembers);
      if (members.size() < 2 || !std::ranges::all_of(members, isAddedByFlang)) continue;
      map.setAttribute("partial_map", "false");
      if (!map.attribute("mapper_id").empty()) removeMembers(target, map);
    }
  }
}

}  // namespace ferry::driver
