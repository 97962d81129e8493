// Flang lowers a list item such as `x%cells(i)%v(1:n:2)` with code of its own for OpenMP, which
// drops strides and subscripts and refuses some forms. Its code for ordinary expressions is sound.
// So each item that is more than a name gets an associate name, spelt like the item itself:
//
//   !$omp target update to(a(1:n:2))    -->    associate (<a(1:n:2)> => a(1:n:2))
//                                                !$omp target update to(<a(1:n:2)>)
//                                              end associate
//
// fir/maps/ then reads the way from the variable to the item off the IR of that selector.
#include "compiler/flang/tree/nodes.h"
#include "compiler/flang/tree/rewrites.h"

namespace ferry::flang {
namespace {

parser::OmpObjectList* movedItemsOf(Clause& clause) {
  if (auto* map = std::get_if<Clause::Map>(&clause.u)) return &std::get<1>(map->v.t);
  if (auto* to = std::get_if<Clause::To>(&clause.u)) return &std::get<1>(to->v.t);
  if (auto* from = std::get_if<Clause::From>(&clause.u)) return &std::get<1>(from->v.t);
  return nullptr;
}

void nameItem(parser::Designator& item, std::list<parser::Association>& associations) {
  parser::CharBlock text = item.source;
  auto is_same = [&](auto& other) { return std::get<parser::Name>(other.t).source == text; };
  if (llvm::none_of(associations, is_same)) {
    parser::Expr selector(std::move(item));
    selector.source = text;
    associations.emplace_back(parser::Name{text}, parser::Selector(std::move(selector)));
  }
  item = parser::Designator(parser::DataRef(parser::Name{text}));
  item.source = text;
}

void nameItemsOf(parser::ExecutionPartConstruct& statement) {
  Specification* directive = directiveOf(statement);
  if (!directive || !usesDevice(*directive)) return;
  std::list<parser::Association> associations;
  for (Clause& clause : clausesOf(*directive))
    if (parser::OmpObjectList* items = movedItemsOf(clause))
      for (parser::OmpObject& item : items->v)
        if (auto* designator = std::get_if<parser::Designator>(&item.u);
            designator && !nameOf(item))
          nameItem(*designator, associations);
  if (associations.empty()) return;
  CharBlock at = directive->source;
  statement = make::associate(at, std::move(associations), listOf<Statement>(std::move(statement)));
}

}  // namespace

void nameListItems(Tree& tree) {
  visit(tree.program, {.block = [](parser::Block& block) { llvm::for_each(block, nameItemsOf); }});
}

}  // namespace ferry::flang
