// Calls of C functions and of markers, which a BLOCK construct around them declares.
#pragma once

#include "compiler/flang/tree/directives/clauses.h"

namespace ferry::flang {

// How a C function takes or returns something.
enum class Passed { Int32, Int64, Int64Variable, Pointer, String };

struct Argument {
  Passed as;
  Expr value;  // an integer is read when the block starts, and may have any kind
};

class Externals {
 public:
  explicit Externals(CharBlock at) : at_(at) {}

  template <typename... Arguments>
  Statement call(std::string_view function, Arguments... arguments) {
    std::list<Argument> list = listOf<Argument>(std::move(arguments)...);
    parser::Name name = declare(function, list, std::nullopt);
    return make::call(at_, name, actuals(list));
  }

  template <typename... Arguments>
  Expr result(Passed type, std::string_view function, Arguments... arguments) {
    std::list<Argument> list = listOf<Argument>(std::move(arguments)...);
    parser::Name name = declare(function, list, type);
    return make::reference(name, actuals(list));
  }

  // See ../../markers.h.
  Statement marker(std::string_view name, std::list<Expr> variables,
                   const std::vector<int>& constants);
  // A condition that is a constant by the time that the code is linked.
  Expr hasTrait(std::string_view selector, std::string_view property);
  Expr intrinsic(std::string_view function, Expr argument);
  // A new integer variable, which has that value when the block starts.
  parser::Name variable(unsigned kind, Expr value);
  void atStart(Statement statement) { start_.push_back(std::move(statement)); }

  // The block. This comes last.
  Statement around(Block body);

 private:
  parser::Name declare(std::string_view function, const std::list<Argument>& arguments,
                       std::optional<Passed> result);
  std::list<Expr> actuals(std::list<Argument>& arguments);

  CharBlock at_;
  std::list<parser::DeclarationConstruct> declarations_;
  Block start_;
};

namespace make {

// Empty but for these.
SpecificationPart declarations(CharBlock at, std::list<parser::DeclarationConstruct> entries);
// `use module, only: local => original`.
void addUse(SpecificationPart& part, CharBlock at, std::string_view module, std::string_view local,
            std::string_view original);
parser::Statement<parser::FunctionStmt> pureFunction(CharBlock at, parser::Name name);

}  // namespace make
}  // namespace ferry::flang
