// Flang has no `lastprivate` on `distribute` or `loop`, and does not give an index its last value
// after `loop` or for `linear`. Such a variable becomes `private`, and gets a mark in the body,
// from which fir/loops/last_values.cpp copies it out: see ../../loop_marks.h.
//
// The same goes for a nest that is not rectangular. Its last rows may be empty, so there each row
// looks ahead to learn whether it is the last that runs.
#include "compiler/flang/loop_marks.h"

#include "compiler/flang/tree/loops/nests.h"
#include "compiler/flang/tree/rewrites.h"

namespace ferry::flang {
namespace {

using Names = std::vector<parser::Name>;

bool contains(const Names& names, const parser::Name& wanted) {
  return llvm::any_of(names,
                      [&](const parser::Name& name) { return name.source == wanted.source; });
}

Statement mark(CharBlock at, std::string_view kind, const Names& variables) {
  std::list<parser::Association> associations;
  for (const parser::Name& variable : variables)
    associations.push_back(make::association(make::uniqueName(kind), make::variable(variable)));
  return make::associate(at, std::move(associations), {});
}

// Removes from those clauses the whole variables that are wanted.
template <typename Kind>
Names takeFrom(Specification& directive, llvm::function_ref<bool(const parser::Name&)> is_wanted) {
  Names taken;
  clausesOf(directive).remove_if([&](Clause& clause) {
    auto* list = std::get_if<Kind>(&clause.u);
    if (!list) return false;
    if constexpr (std::is_same_v<Kind, Clause::Lastprivate>)
      if (std::get<0>(list->v.t)) return false;  // `conditional`
    std::list<parser::OmpObject>& items = std::get<parser::OmpObjectList>(list->v.t).v;
    items.remove_if([&](const parser::OmpObject& item) {
      if (!nameOf(item) || !is_wanted(*nameOf(item))) return false;
      taken.push_back(*nameOf(item));
      return true;
    });
    return items.empty();
  });
  return taken;
}

// Sets `found` if the nest has an iteration in the outer loop's rows from `first` to `last`.
Statement search(CharBlock at, const std::vector<DoLoop>& nest, Expr first, Expr last,
                 const parser::Name& found) {
  Names indices;
  std::list<parser::DeclarationConstruct> declarations;
  for (size_t level = 0; level < nest.size(); level++) {
    indices.push_back(make::uniqueName("index"));
    declarations.push_back(
        make::declaration(at, make::integerType(make::integer(8)), indices.back()));
  }
  auto with_new_indices = [&](const Expr& bound) {
    Expr result = copy(bound);
    visit(result, {.expression = [&](Expr& part) {
            for (auto [loop, index] : llvm::zip(nest, indices))
              if (nameOf(part) && nameOf(part)->source == loop.index().source)
                part = make::variable(index);
          }});
    return result;
  };
  auto step_of = [](const DoLoop& loop) {
    return loop.step() ? std::optional(copy(*loop.step())) : std::nullopt;
  };

  parser::Name name = make::uniqueName("search");
  Block body =
      listOf<Statement>(make::assignment(at, make::variable(found), make::logical(true)),
                        make::action(at, Indirection(parser::ExitStmt(std::optional(name)))));
  for (size_t level = nest.size() - 1; level > 0; level--)
    body = listOf<Statement>(make::loop(at, indices[level], with_new_indices(nest[level].first()),
                                        with_new_indices(nest[level].last()), step_of(nest[level]),
                                        std::move(body)));
  Statement rows = make::loop(at, indices[0], std::move(first), std::move(last), step_of(nest[0]),
                              std::move(body));
  auto& [begin, inside, end] = fortranConstructIn<parser::DoConstruct>(rows)->t;
  std::get<0>(begin.statement.t) = end.statement.v = name;
  return make::block(
      at, std::move(declarations),
      listOf<Statement>(make::assignment(at, make::variable(found), make::logical(false)),
                        std::move(rows)));
}

Statement ifLastRow(CharBlock at, const std::vector<DoLoop>& nest, Statement then) {
  parser::Name found = make::uniqueName("found");
  auto row = [&] { return make::variable(nest[0].index()); };
  Expr next_row = make::binary<Expr::Add>(
      row(), nest[0].step() ? make::parentheses(copy(*nest[0].step())) : make::integer(1));
  Block if_not_empty = listOf<Statement>(
      search(at, nest, std::move(next_row), copy(nest[0].last()), found),
      make::ifThen(at, make::negation(make::variable(found)), listOf<Statement>(std::move(then))));
  return make::block(
      at, listOf<parser::DeclarationConstruct>(make::declaration(at, make::logicalType(), found)),
      listOf<Statement>(search(at, nest, row(), row(), found),
                        make::ifThen(at, make::variable(found), std::move(if_not_empty))));
}

void markLoop(LoopConstruct& construct) {
  Specification& directive = directiveOf(construct);
  bool is_generic = hasLeaf(directive, Directive::OMPD_loop);
  if (!is_generic && !hasClause<Clause::Lastprivate, Clause::Linear>(directive)) return;
  std::vector<DoLoop> nest = perfectNestOf(construct);
  if (nest.empty()) return;
  // Of a `collapse` that is not a literal, only the outermost loop is certain.
  bool is_rectangular = !collapseOf(directive) || isRectangular(nest);
  bool flang_can = is_rectangular && !is_generic && !hasLeaf(directive, Directive::OMPD_distribute);

  Names all_indices, indices, others;
  for (const DoLoop& loop : nest) all_indices.push_back(loop.index());
  auto is_an_index = [&](const parser::Name& name) { return contains(all_indices, name); };
  Names variables = takeFrom<Clause::Linear>(directive, is_an_index);
  llvm::append_range(variables, takeFrom<Clause::Lastprivate>(directive, [&](const auto& name) {
                       return !flang_can || is_an_index(name);
                     }));
  for (const parser::Name& variable : variables) {
    (is_an_index(variable) ? indices : others).push_back(variable);
    mapResult(directive, variable);
    if (variable.source != nest[0].index().source) addPrivate(directive, variable);
  }
  for (const parser::Name& index : all_indices)
    if (is_generic && !lists<Clause::Private>(directive, index) &&
        (!hasLeaf(directive, Directive::OMPD_target) || lists<Clause::Map>(directive, index)))
      indices.push_back(index);

  // A mark between two loops keeps collapse.cpp from joining them.
  const DoLoop& marked = is_rectangular ? nest.back() : nest.front();
  CharBlock at = directive.source;
  if (!indices.empty()) marked.prepend(mark(at, kLastValue, indices));
  if (others.empty()) return;
  marked.prepend(is_rectangular ? mark(at, kLastValue, others)
                                : ifLastRow(at, nest, mark(at, kThisValue, others)));
}

}  // namespace

void markLastValues(Tree& tree) { forEachLoopConstruct(tree, markLoop); }

}  // namespace ferry::flang
