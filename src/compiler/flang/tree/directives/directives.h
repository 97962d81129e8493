// The rewrites for directives and clauses that Flang lacks, apart from those of loops.
#pragma once

namespace ferry::flang {

struct Tree;

void moveProcedureDeclarations(Tree& tree);
void lowerAllocators(Tree& tree);
void acceptVersion52(Tree& tree, unsigned openmp_version);
void respellDataClauses(Tree& tree, unsigned openmp_version);
void expandIterators(Tree& tree);
void lowerTasks(Tree& tree);
void shareMappedVariables(Tree& tree);
void markAtomicComparisons(Tree& tree);

}  // namespace ferry::flang
