// The rewrites that choose code by its context.
#pragma once

namespace ferry::flang {

struct Tree;

void expandMetadirectives(Tree& tree);
void substituteVariants(Tree& tree);

}  // namespace ferry::flang
