#include "driver/fortran/repairs/character_scalars.h"

#include <algorithm>

#include "driver/fortran/fir/openmp.h"

namespace ferry::driver {
namespace {

// The IR does not say whether the user asked for the copy, so the directive's text has to.
bool asksForPrivate(const SourceScan& scan, fir::Op target, const std::string& name) {
  return std::ranges::any_of(scan.directives, [&](const Directive& directive) {
    uint32_t line = target.location().line;
    if (line < directive.where.line || line > directive.last_line) return false;
    std::string words =
        directive.text.substr(std::min(directive.text.find("private"), directive.text.size()));
    std::ranges::replace_if(words, [](char letter) { return letter == '(' || letter == ')'; }, ',');
    return words.find(',' + name + ',') != std::string::npos;
  });
}

}  // namespace

void repairCharacterScalars(const fir::Module& module, const SourceScan& scan) {
  for (fir::Op target : module.root().nested("omp.target")) {
    fir::Values copies = fir::targetArguments(target, fir::kTargetPrivates);
    fir::Values mapped = fir::targetArguments(target, fir::kTargetMaps);
    std::vector<int64_t> map_indices = target.arrayAttribute("private_maps");
    for (size_t index = 0; index < map_indices.size(); index++) {
      if (map_indices[index] < 0 || !copies[index].type().starts_with("!fir.ref<!fir.char<"))
        continue;
      fir::Value original = mapped[map_indices[index]];
      fir::Op map = fir::targetOperandOf(original).definition();
      for (fir::Op variable : copies[index].users()) {
        if (!variable.is("hlfir.declare") || !fir::isMappedByCopy(map) ||
            asksForPrivate(scan, target, fir::sourceName(variable.stringAttribute("uniq_name"))))
          continue;
        variable.setOperand(0, original);
        fir::mapByReference(map);
        fir::addMapFlag(map, "from");
      }
    }
  }
}

}  // namespace ferry::driver
