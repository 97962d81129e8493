// Flang's parser stops at two valid spellings, so there would be no tree to rewrite. It does not
// know `parallel loop`, and it takes the start of a name for a modifier in `map(self%x)` or
// `map(closest)`. For the length of the parse, those few letters are changed in place.
#pragma once

#include <string>
#include <vector>

#include "compiler/flang/step/front_end.h"
#include "compiler/flang/tree/tree.h"

namespace ferry::flang {

class Disguises {
 public:
  explicit Disguises(FrontEnd::Characters prescanned);
  // Puts the letters back, and gives each `parallel loop` its own name again.
  void remove(Tree& tree);

 private:
  void change(char* at, std::string_view letters);
  void disguiseDirective(char* begin, char* end);

  std::map<char*, std::string, std::less<>> originals_;
};

}  // namespace ferry::flang
