#pragma once

#include <optional>

#include "driver/fortran/source_scan.h"

namespace ferry::driver {

// Two faults of Flang's come before it has made any IR, so they are repaired in the preprocessed
// text that `scan` was made from. Nothing when the source has neither.
//
// - It ignores the stride of a section in `target update`. Such a directive becomes a loop.
// - It refuses a `requires` that follows a device construct, even another program unit's. Ferry
//   keeps the promises of the clauses about memory itself, so those directives are dropped.
std::optional<std::string> rewriteSource(std::string_view text, const SourceScan& scan);

}  // namespace ferry::driver
