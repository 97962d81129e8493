// What `declare variant` says, and how that reaches the users of a module.
//
// Flang's module files leave the directive out, so a module gets declarations that they keep: a
// public generic name for each variant, a public function for each condition, and a private
// character constant that lists them.
#pragma once

#include "compiler/flang/tree/variants/selectors.h"

namespace ferry::flang {

struct Variant {
  std::string procedure;
  Selector selector;
  std::vector<std::pair<size_t, std::string>> device_pointers;  // places and names of arguments
  size_t interops = 0;                                          // appended to the arguments
  std::string module;  // that has the procedure and the conditions; empty if none does
};

// By the name that the base procedure has in a scope.
using Bases = std::map<std::string, std::vector<Variant>>;

class VariantDeclarations {
 public:
  explicit VariantDeclarations(Tree& tree) : tree_(tree) {}

  // Changes what a scope's host sees into what the scope sees, and removes the directives.
  void enter(Scope& scope, Bases& bases);

 private:
  struct Exports {
    Bases visible, hidden;
  };

  const Exports& exportsOf(const std::string& module);
  void addUsed(SpecificationPart& part, Bases& bases);
  void addDeclared(Scope& owner, Scope& place, Bases& bases);
  void publish(Scope& module, const Bases& bases);

  Tree& tree_;
  std::map<std::string, Exports> modules_;
  int aliases_ = 0;
};

}  // namespace ferry::flang
