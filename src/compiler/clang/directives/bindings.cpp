// Clang 22 refuses a structured binding inside a construct. A reference of the same name does what
// the binding would:
//
//   auto [rows, columns] = ...;
//   { auto& other = rows; auto& rows = other;  #pragma omp target ... rows ... }
#include <set>

#include "compiler/clang/directives/edits.h"

namespace ferry::driver {

void nameBindings(Construct& construct, TokenSpan bindings) {
  // These must stay where they are. The construct around them has named the bindings already.
  if (construct.directive.startsWith("section") || construct.directive.startsWith("scan")) return;
  std::set<llvm::StringRef> named;
  for (const clang::Token& name : bindings) {
    if (!mentions(construct.statement(), name) && !mentions(construct.directive.tokens(), name))
      continue;
    if (!named.insert(wordOf(name)).second) continue;
    Tokens own = construct.write(wordOf(name));
    Tokens other = construct.declare("auto&", "binding", own);
    construct.surround(construct.write("auto& $0 __attribute__((unused)) = $1;", {own, other}));
  }
}

}  // namespace ferry::driver
