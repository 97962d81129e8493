// Reads from the tree what Flang's lowering drops: see ../facts.h.
//
// `defaultmap(none)` leaves the tree on the way. Flang takes a type's or a procedure's name for a
// variable that needs a clause, so fir/maps/ checks the variables that a region really uses.
#include "compiler/flang/tree/rewrites.h"
#include "compiler/flang/tree/tree.h"

namespace ferry::flang {
namespace {

unsigned categoriesOf(const parser::OmpDefaultmapClause& clause) {
  using Value = parser::OmpVariableCategory::Value;
  const auto* category = findModifier<parser::OmpVariableCategory>(std::get<1>(clause.t));
  switch (category ? category->v : Value::All) {
    case Value::Scalar: return kScalar;
    case Value::Aggregate: return kAggregate;
    case Value::Allocatable: return kAllocatable;
    case Value::Pointer: return kPointer;
    case Value::All: break;
  }
  return kScalar | kAggregate | kAllocatable | kPointer;
}

bool isDefaultmapNone(const Clause& clause) {
  const auto* defaults = std::get_if<Clause::Defaultmap>(&clause.u);
  return defaults &&
         std::get<0>(defaults->v.t) == parser::OmpDefaultmapClause::ImplicitBehavior::None;
}

void addItems(const parser::OmpObjectList& items, std::set<std::string>& texts) {
  for (const parser::OmpObject& item : items.v)
    if (const parser::Name* name = nameOf(item))
      texts.insert(name->ToString());
    else if (const auto* designator = std::get_if<parser::Designator>(&item.u))
      texts.insert(designator->source.ToString());
}

void noteClauses(Specification& directive, DirectiveFacts& facts) {
  for (Clause& clause : clausesOf(directive)) {
    if (auto* list = std::get_if<Clause::Private>(&clause.u)) addItems(list->v, facts.privates);
    if (auto* list = std::get_if<Clause::Firstprivate>(&clause.u))
      addItems(list->v, facts.privates);
    if (auto* map = std::get_if<Clause::Map>(&clause.u))
      if (findModifier<parser::OmpSelfModifier>(std::get<0>(map->v.t)))
        addItems(std::get<parser::OmpObjectList>(map->v.t), facts.self_mapped);
    if (isDefaultmapNone(clause))
      facts.need_clauses |= categoriesOf(std::get<Clause::Defaultmap>(clause.u).v);
  }
  clausesOf(directive).remove_if(isDefaultmapNone);
}

void noteDirective(Specification& directive, Tree& tree) {
  Facts& facts = tree.facts;
  facts.has_device_directive |=
      usesDevice(directive) ||
      llvm::is_contained({Directive::OMPD_declare_target, Directive::OMPD_declare_mapper,
                          Directive::OMPD_requires},
                         directive.DirId());
  for (const Clause& clause : directive.Clauses().v) {
    facts.has_thread_limit |= std::holds_alternative<Clause::ThreadLimit>(clause.u);
    facts.requires_self_maps |= std::holds_alternative<Clause::SelfMaps>(clause.u);
    facts.requires_unified_memory |=
        facts.requires_self_maps || std::holds_alternative<Clause::UnifiedSharedMemory>(clause.u);
  }
  if (usesDevice(directive)) noteClauses(directive, facts.of(tree.locate(directive.source)));
}

}  // namespace

void noteFacts(Tree& tree) {
  for (const parser::ProgramUnit& unit : tree.program.v)
    tree.facts.has_module |=
        std::holds_alternative<Fortran::common::Indirection<parser::Module>>(unit.u) ||
        std::holds_alternative<Fortran::common::Indirection<parser::Submodule>>(unit.u);
  visit(tree.program,
        {.directive = [&](Specification& directive) { noteDirective(directive, tree); }});
}

}  // namespace ferry::flang
