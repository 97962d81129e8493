// Flang's parser stops at some valid spellings, so there would be no tree to rewrite. It does not
// know `parallel loop`, `begin metadirective`, `weak`, `uses_allocators` or `doacross(source:)`,
// and it takes the start of a name for a modifier in `map(self%x)` or `map(closest)`. For the
// length of the parse, those few letters are changed in place.
#pragma once

#include <string>
#include <vector>

#include "compiler/flang/step/front_end.h"
#include "compiler/flang/tree/tree.h"

namespace ferry::flang {

class Disguises {
 public:
  explicit Disguises(FrontEnd::Characters prescanned);
  // Puts the letters back, and gives each `parallel loop` its own name again. A metadirective
  // that had `begin` or `end` gets a `full` clause. A `uses_allocators` clause, which has no room
  // for a list, is followed by a `private` clause that has it.
  void remove(Tree& tree);

 private:
  void change(char* at, std::string_view letters);
  void disguiseDirective(char* begin, char* end);
  void hideWeak(char* begin, char* end);
  void disguiseAllocators(char* name, char* end);
  bool hasChanged(parser::CharBlock text, std::string_view letters) const;

  std::map<char*, std::string, std::less<>> originals_;
};

}  // namespace ferry::flang
