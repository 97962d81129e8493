// Flang lowers a list item such as `x%cells(i)%v(1:n:2)` with code of its own for OpenMP, which
// drops strides and subscripts and refuses some forms. Its code for ordinary expressions is sound.
// So each item that is more than a name gets an associate name, spelt like the item itself:
//
//   !$omp target update to(a(1:n:2))    -->    associate (<a(1:n:2)> => a(1:n:2))
//                                                !$omp target update to(<a(1:n:2)>)
//                                              end associate
//
// fir/maps/ then reads the way from the variable to the item off the IR of that selector.
//
// Flang also refuses to make a variable private on `target` if any earlier directive has mapped it.
// The maps of such a variable get an associate name too, with the punctuation after it as a part.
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

void nameItem(parser::Designator& item, parser::CharBlock text,
              std::list<parser::Association>& associations) {
  parser::CharBlock source = item.source;
  auto is_same = [&](auto& other) { return std::get<parser::Name>(other.t).source == text; };
  if (llvm::none_of(associations, is_same)) {
    parser::Expr selector(std::move(item));
    selector.source = source;
    associations.emplace_back(parser::Name{text}, parser::Selector(std::move(selector)));
  }
  item = parser::Designator(parser::DataRef(parser::Name{text}));
  item.source = text;
}

using Names = std::set<parser::CharBlock>;

void addPrivates(Specification& directive, Names& names) {
  if (directive.DirId() != Directive::OMPD_target) return;
  for (const Clause& clause : directive.Clauses().v) {
    const auto* own = std::get_if<Clause::Private>(&clause.u);
    const auto* first = std::get_if<Clause::Firstprivate>(&clause.u);
    if (!own && !first) continue;
    for (const parser::OmpObject& item : (own ? own->v : first->v).v)
      if (const parser::Name* name = nameOf(item)) names.insert(name->source);
  }
}

void nameItemsOf(parser::ExecutionPartConstruct& statement, const Names& private_somewhere) {
  Specification* directive = directiveOf(statement);
  if (!directive || !usesDevice(*directive)) return;
  Names private_here;  // for Flang to refuse
  addPrivates(*directive, private_here);
  std::list<parser::Association> associations;
  for (Clause& clause : clausesOf(*directive)) {
    parser::OmpObjectList* items = movedItemsOf(clause);
    if (!items) continue;
    for (parser::OmpObject& item : items->v) {
      auto* designator = std::get_if<parser::Designator>(&item.u);
      const parser::Name* name = nameOf(item);
      if (designator && !name)
        nameItem(*designator, designator->source, associations);
      else if (name && private_somewhere.contains(name->source) &&
               !private_here.contains(name->source))
        nameItem(*designator, {name->source.begin(), name->source.size() + 1}, associations);
    }
  }
  if (associations.empty()) return;
  CharBlock at = directive->source;
  statement = make::associate(at, std::move(associations), listOf<Statement>(std::move(statement)));
}

}  // namespace

void nameListItems(Tree& tree) {
  Names private_somewhere;
  visit(tree.program,
        {.directive = [&](Specification& one) { addPrivates(one, private_somewhere); }});
  visit(tree.program, {.block = [&](parser::Block& block) {
          for (parser::ExecutionPartConstruct& statement : block)
            nameItemsOf(statement, private_somewhere);
        }});
}

}  // namespace ferry::flang
