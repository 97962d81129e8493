#include "driver/fortran/repairs/needless_copies.h"

#include <algorithm>

#include "driver/fortran/fir/openmp.h"

namespace ferry::driver {
namespace {

using fir::Op;

// A mapper that the user declared has explicit maps.
bool copiesAllBytes(const fir::Module& module, const std::string& name) {
  Op mapper = module.symbol(name);
  std::string type = mapper ? mapper.attribute("type") : "";
  if (!mapper || type.find("!fir.box<") != std::string::npos ||
      type.find("!fir.class<") != std::string::npos)
    return false;
  return std::ranges::all_of(mapper.nested("omp.map.info"), [&](Op map) {
    std::string inner = map.attribute("mapper_id");
    return fir::hasMapFlag(map, "implicit") && (inner.empty() || copiesAllBytes(module, inner));
  });
}

bool isDeclared(fir::Value argument) {
  return std::ranges::any_of(argument.users(), [](Op user) { return user.is("hlfir.declare"); });
}

}  // namespace

void dropFlatMappers(const fir::Module& host) {
  for (Op map : host.root().nested("omp.map.info"))
    if (std::string mapper = map.attribute("mapper_id"); !mapper.empty())
      if (copiesAllBytes(host, mapper)) map.removeAttribute("mapper_id");
}

void dropFirstprivateCopyBack(const fir::Module& host) {
  for (Op target : host.root().nested("omp.target")) {
    fir::Values mapped = fir::targetArguments(target, fir::kTargetMaps);
    for (int64_t index : target.arrayAttribute("private_maps")) {
      // A repair may have made the kernel use the mapped variable in place of its copy.
      if (index < 0 || isDeclared(mapped[index])) continue;
      Op map = target.segment(fir::kTargetMaps)[index].definition();
      fir::removeMapFlag(map, "from");
      for (fir::Value member : map.segment(fir::kMapMembers))
        fir::removeMapFlag(member.definition(), "from");
    }
  }
}

}  // namespace ferry::driver
