#include "compiler/flang/tree/loops/nests.h"

#include <flang/Parser/openmp-utils.h>
#include <flang/Parser/tools.h>

#include <charconv>

namespace ferry::flang {
namespace {

bool onlyEndsLoop(Statement& statement) {
  auto* executable = std::get_if<parser::ExecutableConstruct>(&statement.u);
  using Simple = parser::Statement<parser::ActionStmt>;
  auto* simple = executable ? std::get_if<Simple>(&executable->u) : nullptr;
  return simple ? std::holds_alternative<parser::ContinueStmt>(simple->statement.u)
                : looseStatementIn<parser::EndDoStmt>(statement) != nullptr;
}

bool hasLabel(Statement& statement, parser::Label wanted) {
  bool found = false;
  visit(statement, {.label = [&](parser::Label& label, bool is_definition) {
          found |= is_definition && label == wanted;
        }});
  return found;
}

Clause makeClause(Specification& directive, auto value) {
  Clause clause(std::move(value));
  clause.source = directive.source;
  return clause;
}

parser::OmpObjectList listWith(const parser::Name& variable) {
  return {listOf<parser::OmpObject>(make::item(variable))};
}

}  // namespace

void forEachLoopConstruct(Tree& tree, const std::function<void(LoopConstruct&)>& change) {
  visit(tree.program, {.block = [&](Block& block) {
          for (Statement& statement : block)
            if (auto* construct = constructIn<LoopConstruct>(statement)) change(*construct);
        }});
}

void rename(LoopConstruct& construct, Directive name) {
  rename(directiveOf(construct), name);
  if (auto& end = std::get<std::optional<parser::OmpEndLoopDirective>>(construct.t))
    rename(*end, name);
}

bool DoLoop::dependsOn(const DoLoop& outer) const {
  return mentions(first(), outer.index()) || mentions(last(), outer.index());
}

std::vector<DoLoop> perfectNestOf(LoopConstruct& construct) {
  std::vector<DoLoop> nest;
  size_t wanted = collapseOf(directiveOf(construct)).value_or(SIZE_MAX);
  Block* block = &std::get<Block>(construct.t);
  auto begin = block->begin(), end = block->end();
  while (begin != end && nest.size() < wanted) {
    std::optional<parser::LoopControl>* control = nullptr;
    auto rest = std::next(begin), outer_end = end;
    if (auto* loop = fortranConstructIn<parser::DoConstruct>(*begin)) {
      control = &std::get<2>(std::get<0>(loop->t).statement.t);
      block = &std::get<Block>(loop->t);
      begin = block->begin(), end = block->end();
    } else if (auto* labelled = looseStatementIn<parser::LabelDoStmt>(*begin)) {
      control = &std::get<1>(labelled->t);
      rest = std::find_if(
          ++begin, end, [&](Statement& next) { return hasLabel(next, std::get<0>(labelled->t)); });
      if (rest != end) end = ++rest;
    }
    auto* bounds =
        control && *control ? std::get_if<parser::LoopControl::Bounds>(&(*control)->u) : nullptr;
    if (!bounds || (!nest.empty() && !std::all_of(rest, outer_end, onlyEndsLoop))) break;
    nest.push_back({bounds, block, begin});
  }
  return nest;
}

bool isRectangular(const std::vector<DoLoop>& nest) {
  for (size_t inner = 0; inner < nest.size(); inner++)
    for (size_t outer = 0; outer < inner; outer++)
      if (nest[inner].dependsOn(nest[outer])) return false;
  return true;
}

std::optional<size_t> collapseOf(Specification& directive) {
  for (Clause& clause : clausesOf(directive))
    if (auto* collapse = std::get_if<Clause::Collapse>(&clause.u))
      return literalOf(unwrap(collapse->v));
  return 1;
}

std::optional<int64_t> literalOf(const Expr& expression) {
  if (const auto* minus = std::get_if<Expr::Negate>(&expression.u)) {
    std::optional<int64_t> number = literalOf(minus->v.value());
    return number ? std::optional(-*number) : std::nullopt;
  }
  const auto* literal = std::get_if<parser::LiteralConstant>(&expression.u);
  const auto* integer = literal ? std::get_if<parser::IntLiteralConstant>(&literal->u) : nullptr;
  if (!integer) return std::nullopt;
  CharBlock digits = std::get<CharBlock>(integer->t);
  int64_t number = 0;
  std::from_chars(digits.begin(), digits.end(), number);
  return number;
}

std::vector<parser::Name> variablesIn(Clause& clause) {
  std::vector<parser::Name> names;
  if (const parser::OmpObjectList* items = parser::omp::GetOmpObjectList(clause))
    for (const parser::OmpObject& item : items->v)
      if (const auto* designator = std::get_if<parser::Designator>(&item.u))
        names.push_back(parser::GetFirstName(*designator));
  return names;
}

void addPrivate(Specification& directive, const parser::Name& variable) {
  // One thread runs a `target simd`, and Flang refuses `private` beside `map` there.
  if (directive.DirId() == Directive::OMPD_target_simd ||
      lists<Clause::Private, Clause::Firstprivate, Clause::Lastprivate>(directive, variable))
    return;
  clausesOf(directive).push_back(makeClause(directive, Clause::Private(listWith(variable))));
}

void addShared(Specification& directive, const parser::Name& variable) {
  if (hasLeaf(directive, Directive::OMPD_parallel) || hasLeaf(directive, Directive::OMPD_taskloop))
    clausesOf(directive).push_back(makeClause(directive, Clause::Shared(listWith(variable))));
}

void mapResult(Specification& directive, const parser::Name& variable) {
  if (!hasLeaf(directive, Directive::OMPD_target) ||
      lists<Clause::Map, Clause::HasDeviceAddr>(directive, variable))
    return;
  parser::OmpMapClause map(std::optional<std::list<parser::OmpMapClause::Modifier>>(),
                           listWith(variable), true);
  clausesOf(directive).push_back(makeClause(directive, Clause::Map(std::move(map))));
}

}  // namespace ferry::flang
