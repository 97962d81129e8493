// The allocatable components that go with Fortran variables of derived type, at any depth. They are
// found at run time, from Flang's description of each type.
//
// Those of an array's elements are mapped when the array comes to the device, and released when it
// leaves. So a directive on an array that is present costs the same however many elements it has.
// Those of a scalar are counted by each directive.
#pragma once

#include <vector>

#include "abi/offload.h"
#include "runtime/events/events.h"
#include "runtime/mapping/planner.h"

namespace ferry::runtime {

void replaceComponents(std::vector<mapping::Clause>& clauses, events::DirectiveKind kind,
                       mapping::Table& table, mapping::MemoryMode mode);

// Just before the planner enters, exits or updates the clauses: appends the ones for their
// components, in place of those that an earlier call appended.
inline void addComponents(std::vector<mapping::Clause>& clauses, events::DirectiveKind kind,
                          mapping::Table& table, mapping::MemoryMode mode) {
  for (const mapping::Clause& clause : clauses)
    if (clause.has(mapping::kHasComponents)) [[unlikely]]
      return replaceComponents(clauses, kind, table, mode);
}

// The same for private copies, whose components are private too.
void addPrivateComponents(std::vector<mapping::Clause>& clauses);

// A clause which says that components of this type have a default mapper.
mapping::Clause mapperOfType(mapping::Address type, abi::Mapper mapper);

// runMapper, for a last clause that may have gaps.
void runMapperOnElements(abi::Mapper mapper, std::vector<mapping::Clause>& clauses);

}  // namespace ferry::runtime
