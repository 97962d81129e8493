// The edits that each directive goes through. Each has a file of its own.
#pragma once

#include "compiler/clang/directives/construct.h"

namespace ferry::driver {

// Runs all of those below that change clauses.
void editClauses(Construct& construct);

void nameBindings(Construct& construct, TokenSpan bindings);
void resolveMetadirective(Construct& construct);
void acceptVersion52(Construct& construct);
void markBareKernel(Construct& construct);
void acceptVersion60(Construct& construct);
void computeInductions(Construct& construct);
void boundVariantThreads(Construct& construct);
void joinReductionItems(Construct& construct);
void nameMappedLvalues(Construct& construct);
void expandIterators(Construct& construct);
void expandStrides(Construct& construct);
void returnLoopResults(Construct& construct);
void obeyNowaitCondition(Construct& construct);

// The `device` and `if` clauses, for directives that stand in for a part of this one. Their
// expressions are evaluated once, beforehand.
Tokens shareDeviceClauses(Construct& construct);
// Makes it an undeferred directive whose dependences have been waited for.
void waitForDependences(Construct& construct);

}  // namespace ferry::driver
