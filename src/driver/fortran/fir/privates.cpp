#include "driver/fortran/fir/privates.h"

#include <algorithm>

#include "driver/fortran/fir/openmp.h"

namespace ferry::driver::fir {

constexpr size_t kParallelPrivates = 4;  // an operand segment

Privates::Privates(Op construct)
    : construct_(construct),
      segment_(construct.is("omp.target") ? size_t{kTargetPrivates} : kParallelPrivates),
      names_(privatizersOf(construct)),
      maps_(construct.arrayAttribute("private_maps")) {}

Value Privates::copy(size_t index) const {
  return construct_.is("omp.target") ? targetArguments(construct_, kTargetPrivates)[index]
                                     : construct_.body().arguments()[index];
}

Value Privates::original(size_t index) const {
  if (!construct_.is("omp.target")) return construct_.segment(segment_)[index];
  if (index >= maps_.size() || maps_[index] < 0) return {};
  return targetArguments(construct_, kTargetMaps)[maps_[index]];
}

void Privates::replace(size_t index, Value instead) const {
  Value unwanted = copy(index);
  unwanted.replaceWith(instead);
  Values arguments = construct_.body().arguments();
  construct_.body().eraseArgument(std::ranges::find(arguments, unwanted) - arguments.begin());
  Values operands = construct_.segment(segment_);
  operands.erase(operands.begin() + index);
  construct_.setSegment(segment_, operands);
  construct_.eraseListElement("private_syms", index);
  construct_.eraseListElement("private_maps", index);
}

}  // namespace ferry::driver::fir
