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
using Folders = std::vector<std::filesystem::path>;

// Parses the source, and applies them all.
Facts parseAndRewrite(FrontEnd& flang, const Folders& module_folders);

void refuseForeignModules(Tree& tree, const Folders& folders);
void noteFacts(Tree& tree);
void dropLateRequirements(Tree& tree);
void respellMinusReductions(Tree& tree);
void splitCombinedTargets(Tree& tree);
void markLastValues(Tree& tree);
void markLinearVariables(Tree& tree);
void fitCollapses(Tree& tree);
void respellLoops(Tree& tree);
void nameListItems(Tree& tree);
void layOut(Tree& tree);

}  // namespace ferry::flang
