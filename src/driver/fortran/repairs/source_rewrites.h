#pragma once

#include <optional>

#include "driver/fortran/source_scan.h"

namespace ferry::driver {

// These faults of Flang's come before it has made any IR, so they are repaired in the preprocessed
// text that `scan` was made from. Respelt directives are written out too. Nothing when the source
// has none of them.
//
// - It ignores the stride of a section in `target update`. Such a directive becomes a loop.
// - It rejects the update of an array element's component, as in `a(i)%x`. That gets a name.
// - It rejects `depend` on a data directive. An empty task waits for those dependences, and the
//   directive is not deferred, with a warning unless `quiet`.
// - It takes the start of a name for a modifier in `map(self%x)` or `map(closest)`. Such a clause
//   gets its default map type spelt out.
// - It refuses a `requires` that follows a device construct, even another program unit's. Ferry
//   keeps the promises of the clauses about memory itself, so those directives are dropped.
std::optional<std::string> rewriteSource(std::string_view text, const SourceScan& scan, bool quiet);

}  // namespace ferry::driver
