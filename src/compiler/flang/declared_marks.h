// Flang's module files leave out `declare target`, so a file that uses the module would take such a
// variable for an ordinary one: it would copy a scalar from the host, and never attach a `link`.
//
// tree/directives/declared_variables.cpp gives the module a private variable for each, named with
// one of these prefixes, which the file does keep. fir/maps/declared_variables.cpp looks for those.
#pragma once

#include <string_view>

namespace ferry::flang {

inline constexpr std::string_view kEnterMark = "omp$enter$", kLinkMark = "omp$link$";

}  // namespace ferry::flang
