#include "driver/fortran/repairs/source_names.h"

#include "driver/fortran/fir/openmp.h"

namespace ferry::driver {
namespace {

using fir::Op;

// The map of a firstprivate variable has no name, but its operand has.
std::string nameOf(Op map) {
  std::string name = map.stringAttribute("name");
  if (Op variable = fir::declarationOf(map.operand(0)); name.empty() && variable)
    name = variable.stringAttribute("uniq_name");
  return fir::sourceName(name);
}

// A map's name reaches the runtime through its location. Flang writes the name and the file in the
// opposite order to Clang, so each takes the other's place.
void nameMap(Op map, const std::string& name, Op directive) {
  SourceLocation where = directive.location();
  map.setLocation({name.empty() ? "unknown" : name, where.line, where.column}, where.file);
  for (fir::Value operand : map.segment(fir::kMapMembers)) {
    Op member = operand.definition();
    std::string own = member.stringAttribute("name");
    nameMap(member, own.empty() || own.ends_with(".implicit_map") ? name : own, directive);
  }
}

bool isMember(Op map) {
  for (Op user : map.result().users())
    if (user.is("omp.map.info")) return true;
  return false;
}

}  // namespace

void repairSourceNames(const fir::Module& module, const std::string& source) {
  module.root().setStringAttribute("sym_name", source);
  for (Op op : module.root().nested()) {
    if (!fir::isMappingDirective(op) && !op.is("omp.declare_mapper.info")) continue;
    for (Op map : fir::mapsOf(op))
      if (!isMember(map)) nameMap(map, nameOf(map), op);
  }
}

}  // namespace ferry::driver
