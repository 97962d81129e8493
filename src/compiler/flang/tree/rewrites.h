// The rewrites of the parse tree, which come before Flang's semantics. Each has a file that says
// what Flang lacks or gets wrong, and a test in test/compiler/flang that fails once that is no
// longer so.
#pragma once

#include <filesystem>
#include <vector>

#include "compiler/flang/facts.h"
#include "compiler/flang/step/front_end.h"

namespace ferry::flang {

struct Tree;

struct ModuleSearch {
  std::vector<std::filesystem::path> folders = {"."};
  std::vector<std::string> missing;  // the modules that the driver can build
};
// Thrown when the source needs one of those.
struct WantsModule {
  int index;
};

// Parses the source, and applies them all.
Facts parseAndRewrite(FrontEnd& flang, const ModuleSearch& modules);

void checkUsedModules(Tree& tree, const ModuleSearch& modules);
void noteFacts(Tree& tree);
void dropLateRequirements(Tree& tree);
void orderDoacrossLoops(Tree& tree);
void respellMinusReductions(Tree& tree);
void splitCombinedTargets(Tree& tree);
void markLastValues(Tree& tree);
void markLinearVariables(Tree& tree);
void fitCollapses(Tree& tree);
void respellLoops(Tree& tree);
void nameListItems(Tree& tree);
void layOut(Tree& tree);

}  // namespace ferry::flang
