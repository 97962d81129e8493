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

}  // namespace

void dropFlatMappers(const fir::Module& host) {
  for (Op map : host.root().nested("omp.map.info"))
    if (std::string mapper = map.attribute("mapper_id"); !mapper.empty())
      if (copiesAllBytes(host, mapper)) map.removeAttribute("mapper_id");
}

}  // namespace ferry::driver
