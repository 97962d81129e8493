// Flang parses OpenMP 6.0's self maps and then emits nothing for them.
#pragma once

#include "driver/fortran/fir/ir.h"
#include "driver/fortran/source_scan.h"

namespace ferry::driver {

// HLFIR has no flag for `map(self, ...)`, so such maps borrow one that Flang never sets. This is
// the bit that it becomes in the map type, where the repair of the bitcode finds it.
constexpr uint64_t kBorrowedSelfBit = 0x80;

void markSelfMaps(const fir::Module& module, const SourceScan& scan);

bool hasSelfMapClause(const SourceScan& scan);

}  // namespace ferry::driver
