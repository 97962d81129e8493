#include "driver/fortran/repairs/character_scalars.h"

#include <algorithm>

#include "driver/fortran/fir/openmp.h"
#include "driver/fortran/fir/privates.h"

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
    fir::Privates privates(target);
    for (size_t index = privates.names().size(); index-- > 0;) {
      fir::Value original = privates.original(index);
      if (!original || !privates.copy(index).type().starts_with("!fir.ref<!fir.char<")) continue;
      fir::Op map = fir::targetOperandOf(original).definition();
      auto isUnasked = [&](fir::Op variable) {
        return variable.is("hlfir.declare") &&
               !asksForPrivate(scan, target,
                               fir::sourceName(variable.stringAttribute("uniq_name")));
      };
      if (!fir::isMappedByCopy(map) ||
          std::ranges::none_of(privates.copy(index).users(), isUnasked))
        continue;
      privates.replace(index, original);
      fir::mapByReference(map);
      fir::addMapFlag(map, "from");
    }
  }
}

}  // namespace ferry::driver
