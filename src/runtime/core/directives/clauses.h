// From the front ends' list items to the planner's clauses.
#pragma once

#include <vector>

#include "abi/offload.h"
#include "runtime/events/events.h"
#include "runtime/mapping/plan.h"

namespace ferry::runtime {

// Runs mappers, and splits strided sections into their contiguous parts. An item with a mapper is
// kept, and followed by its components.
void expandItems(const abi::Items& items, events::DirectiveKind kind,
                 std::vector<mapping::Clause>& clauses);

// Has the components that the mapper names stand in for the last clause.
void runMapper(abi::Mapper mapper, std::vector<mapping::Clause>& clauses);

// What a mapper's code calls, with the handle that it was given.
void addMapperComponent(void* handle, const mapping::Clause& component);

}  // namespace ferry::runtime
