#pragma once

namespace ferry::flang {

struct Tree;

// See declared_marks.h.
void markDeclaredVariables(Tree& tree);

}  // namespace ferry::flang
