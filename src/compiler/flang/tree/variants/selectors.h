// Context selectors, and the code that chooses among alternatives by them.
//
// One tree serves the host and every device, so only constructs and the implementation are matched
// here. The rest becomes a chain of IF constructs, which llvm/traits.cpp prunes for each device.
#pragma once

#include <memory>

#include "compiler/flang/tree/directives/externals.h"

namespace ferry::flang {

// One property of one selector: `device={kind(gpu)}` has the name "kind" and the property "gpu".
struct Trait {
  enum class Set { Construct, Device, TargetDevice, Implementation, User };

  Set set;
  std::string name;
  std::string property = {};
  int64_t score = 0;
  std::shared_ptr<Expr> expression = {};  // of `condition` or `device_num`
};
using Selector = std::vector<Trait>;

Selector readSelector(const parser::OmpContextSelectorSpecification& written, const Tree& tree);

// The constructs around a statement, outermost first, from the innermost `target` on.
using Context = std::vector<Directive>;
Context contextInside(Statement& statement, Context outside);

struct Candidate {
  size_t index;    // of its selector
  Selector tests;  // the traits that are still open
};

class Chooser {
 public:
  explicit Chooser(Tree& tree);

  // Those that may match, best first. Only the last can have no tests.
  std::vector<Candidate> rank(const std::vector<const Selector*>& selectors,
                              const Context& context) const;

  // Runs the first candidate whose tests hold. `build` gives the statements for an index, or for
  // none. With `target`, the tests of `device` are about the device that it will run on.
  Statement choose(CharBlock at, const std::vector<Candidate>& candidates,
                   const std::function<Block(std::optional<size_t>)>& build,
                   Specification* target = nullptr);

  // A copy with labels of its own.
  Block duplicate(const Block& statements);

 private:
  bool isImplemented(const Trait& trait) const;

  std::set<std::string> requirements_;
  std::set<parser::Label> labels_;
  parser::Label next_label_ = 99999;
};

}  // namespace ferry::flang
