// Flang lowers no `iterator` modifier. A clause that moves data with one becomes a loop:
//
//   !$omp target update to(iterator(i=1:n): a(i)%v)   -->   do i = 1, n
//                                                             !$omp target update to(a(i)%v)
//                                                           end do
//
// A construct with a body gets one loop of `enter data` before it and one of `exit data` after.
// The variables that the items are parts of are mapped around those, so that the items attach.
#include "compiler/flang/tree/directives/iterators.h"

#include "compiler/flang/tree/directives/directives.h"

namespace ferry::flang {
namespace {

using MapType = parser::OmpMapType::Value;

template <typename Action>
void withModifiers(Clause& clause, Action action) {
  auto apply = [&](auto* node) {
    if (node && std::get<0>(node->t)) action(std::get<0>(node->t));
  };
  if (auto* map = std::get_if<Clause::Map>(&clause.u)) apply(&map->v);
  if (auto* to = std::get_if<Clause::To>(&clause.u)) apply(&to->v);
  if (auto* from = std::get_if<Clause::From>(&clause.u)) apply(&from->v);
  if (auto* depend = std::get_if<Clause::Depend>(&clause.u))
    apply(std::get_if<parser::OmpDependClause::TaskDep>(&depend->v.u));
}

std::list<parser::OmpIteratorSpecifier> takeIterators(Clause& clause) {
  std::list<parser::OmpIteratorSpecifier> iterators;
  withModifiers(clause, [&](auto& modifiers) {
    modifiers->remove_if([&](auto& modifier) {
      auto* iterator = std::get_if<parser::OmpIterator>(&modifier.u);
      if (iterator) iterators.splice(iterators.end(), iterator->v);
      return iterator != nullptr;
    });
    if (modifiers->empty()) modifiers.reset();
  });
  return iterators;
}

parser::OmpMapClause& mapIn(Clause& clause) { return std::get<Clause::Map>(clause.u).v; }

MapType typeOf(Clause& map) {
  const auto* type = findModifier<parser::OmpMapType>(std::get<0>(mapIn(map).t));
  return type ? type->v : MapType::Tofrom;
}

bool moves(Clause& map, MapType way) {
  return typeOf(map) == way || typeOf(map) == MapType::Tofrom;
}

// What a construct's map does at its start, for To, or at its end, for From.
Clause halfOf(Clause& map, MapType way) {
  MapType type = moves(map, way) ? way : way == MapType::To ? MapType::Alloc : MapType::Release;
  Clause half = copy(map);
  auto& modifiers = *std::get<0>(mapIn(half).t);
  modifiers.remove_if(
      [](auto& modifier) { return std::holds_alternative<parser::OmpMapType>(modifier.u); });
  modifiers.emplace_back(parser::OmpMapType(parser::OmpMapType::Value{type}));
  return half;
}

// With the original's `device` and `if`.
Specification dataDirective(Specification& original, Directive name, std::list<Clause> clauses) {
  if (auto* device = findClause<Clause::Device>(original))
    for (Clause& clause : clausesOf(original))
      if (std::get_if<Clause::Device>(&clause.u) == device) clauses.push_back(copy(clause));
  if (Expr* condition = deviceConditionOf(original))
    clauses.push_back(make::ifClause(copy(*condition)));
  return make::directive(original.source, name, std::move(clauses));
}

Statement repeat(Specification& original, Directive name, Clause clause) {
  return forEachValue(original.source, std::move(clause), [&](Clause plain) {
    return make::construct(dataDirective(original, name, listOf<Clause>(std::move(plain))));
  });
}

bool movesData(Clause& clause) {
  return llvm::is_contained(
      {llvm::omp::Clause::OMPC_map, llvm::omp::Clause::OMPC_to, llvm::omp::Clause::OMPC_from},
      clause.Id());
}

// The construct's other maps, and maps of the variables that those leave out.
std::list<Clause> outerMaps(Specification& directive, std::list<Clause>& iterated) {
  std::list<Clause> maps;
  std::set<CharBlock> mapped;
  for (Clause& clause : clausesOf(directive)) {
    if (!movesData(clause)) continue;
    maps.push_back(copy(clause));
    for (parser::OmpObject& item : std::get<1>(mapIn(clause).t).v)
      mapped.insert(rootOf(item).source);
  }
  std::map<CharBlock, bool> returns;
  for (Clause& clause : iterated)
    for (parser::OmpObject& item : std::get<1>(mapIn(clause).t).v)
      returns[rootOf(item).source] |= moves(clause, MapType::From);
  for (auto [root, comes_back] : returns)
    if (!mapped.contains(root))
      maps.push_back(make::mapClause(comes_back ? MapType::Tofrom : MapType::To,
                                     listOf<parser::OmpObject>(make::item(parser::Name{root}))));
  return maps;
}

void expandAround(Statement& statement, Specification& directive, std::list<Clause>& iterated,
                  Block& steps) {
  Specification outer =
      dataDirective(directive, Directive::OMPD_target_data, outerMaps(directive, iterated));
  Block before, after;
  for (Clause& map : iterated) {
    before.push_back(
        repeat(directive, Directive::OMPD_target_enter_data, halfOf(map, MapType::To)));
    after.push_back(
        repeat(directive, Directive::OMPD_target_exit_data, halfOf(map, MapType::From)));
  }
  if (directive.DirId() == Directive::OMPD_target_data &&
      llvm::none_of(clausesOf(directive), movesData))
    clausesOf(directive).push_back(copy(clausesOf(outer).front()));  // it needs one
  before.push_back(std::move(statement));
  before.splice(before.end(), after);
  steps.push_back(make::construct(std::move(outer), std::move(before)));
}

void expand(Statement& statement) {
  Specification* directive = directiveOf(statement);
  if (!directive || !usesDevice(*directive)) return;
  std::list<Clause> iterated = takeClauses(
      *directive, [](Clause& clause) { return movesData(clause) && hasIterator(clause); });
  if (iterated.empty()) return;
  CharBlock at = directive->source;
  removeNowait(statement);
  Block steps;
  if (std::list<Clause> waits = takeClauses<Clause::Depend>(*directive); !waits.empty())
    steps.push_back(
        make::construct(make::directive(at, Directive::OMPD_taskwait, std::move(waits))));
  if (!blocksOf(statement).empty()) {
    expandAround(statement, *directive, iterated, steps);
  } else {
    Block loops;
    for (Clause& clause : iterated)
      loops.push_back(repeat(*directive, directive->DirId(), std::move(clause)));
    // A whole comes before its parts, and leaves after them.
    if (llvm::any_of(clausesOf(*directive), movesData))
      loops.insert(
          directive->DirId() == Directive::OMPD_target_exit_data ? loops.end() : loops.begin(),
          std::move(statement));
    steps.splice(steps.end(), loops);
  }
  statement = make::sequence(at, std::move(steps));
}

}  // namespace

bool hasIterator(Clause& clause) {
  bool found = false;
  withModifiers(clause,
                [&](auto& modifiers) { found = findModifier<parser::OmpIterator>(modifiers); });
  return found;
}

Statement forEachValue(CharBlock at, Clause clause, const std::function<Statement(Clause)>& use) {
  std::list<parser::OmpIteratorSpecifier> iterators = takeIterators(clause);
  // The bounds may use a variable that has an iterator's name.
  std::map<CharBlock, parser::Name> indices;
  for (parser::OmpIteratorSpecifier& iterator : iterators) {
    parser::Name& name = std::get<0>(std::get<2>(std::get<0>(iterator.t).t).front().t);
    name = indices[name.source] = make::uniqueName(name.ToString());
  }
  visit(clause, {.expression = [&](Expr& expression) {
          if (const parser::Name* name = nameOf(expression); name && indices.contains(name->source))
            expression = make::variable(indices[name->source]);
        }});
  Statement result = use(std::move(clause));
  for (parser::OmpIteratorSpecifier& iterator : llvm::reverse(iterators)) {
    auto& [declaration, range] = iterator.t;
    auto& [first, last, step] = range.t;
    if (!first || !last) fail("an iterator needs both of its bounds");
    Statement loop =
        make::loop(at, std::get<0>(std::get<2>(declaration.t).front().t), copy(unwrap(*first)),
                   copy(unwrap(*last)), step ? std::optional(copy(unwrap(*step))) : std::nullopt,
                   listOf<Statement>(std::move(result)));
    result = make::block(
        at, listOf<parser::DeclarationConstruct>(make::specification(at, std::move(declaration))),
        listOf<Statement>(std::move(loop)));
  }
  return result;
}

void expandIterators(Tree& tree) { forEachStatement(tree, expand); }

}  // namespace ferry::flang
