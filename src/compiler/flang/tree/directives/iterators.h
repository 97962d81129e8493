#pragma once

#include "compiler/flang/tree/directives/clauses.h"

namespace ferry::flang {

bool hasIterator(Clause& clause);
// Takes the iterator, if any, out of the clause, and repeats what `use` makes of the rest.
Statement forEachValue(CharBlock at, Clause clause, const std::function<Statement(Clause)>& use);

}  // namespace ferry::flang
