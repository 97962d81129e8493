#include "driver/fortran/repairs/firstprivate_maps.h"

#include "driver/fortran/fir/openmp.h"
#include "driver/fortran/fir/privates.h"
#include "driver/fortran/fir/types.h"

namespace ferry::driver {
namespace {

using fir::Op;

bool isPointer(Op map) {
  return map.operand(0).type().find("!fir.box<!fir.ptr<") != std::string::npos;
}

// A pointer's copy must point to the mapped target, and so must the descriptor of a component.
bool isOneBlock(Op map) {
  fir::Values members = map.segment(fir::kMapMembers);
  Op data = members.empty() ? map : members.front().definition();
  return members.size() <= 1 && members.empty() == data.segment(fir::kMapPointer).empty() &&
         map.attribute("mapper_id").empty() && data.attribute("mapper_id").empty() &&
         !isPointer(map) &&
         fir::elementType(map.operand(0).type()).find("!fir.box<") == std::string::npos;
}

void repair(Op map, bool is_firstprivate) {
  fir::Values members = map.segment(fir::kMapMembers);
  fir::removeMapFlag(map, "from");
  // A pointer's copy has the same target, so what is written through it is the original's too.
  auto setFrom = is_firstprivate && isPointer(map) ? fir::addMapFlag : fir::removeMapFlag;
  for (fir::Value member : members) setFrom(member.definition(), "from");
  if (is_firstprivate && !fir::isMappedByCopy(map) && isOneBlock(map))
    fir::addMapFlag(members.empty() ? map : members.front().definition(), "priv");
}

}  // namespace

void repairFirstprivateMaps(const fir::Module& host) {
  for (Op target : host.root().nested("omp.target")) {
    fir::Privates privates(target);
    for (size_t i = 0; i < privates.names().size(); i++)
      if (fir::Value original = privates.original(i))
        repair(fir::targetOperandOf(original).definition(),
               fir::isFirstprivate(host.symbol(privates.names()[i])));
  }
}

}  // namespace ferry::driver
