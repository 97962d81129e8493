// Flang takes a name in `declare target` that nothing else declares for a function's, and then
// refuses to call it as a subroutine. The directive matters only where a procedure is defined:
//
//   !$omp declare target(step)                 call step(x)
//   call step(x)                      -->      ...
//   ...                                        subroutine step(x)
//   subroutine step(x)                           !$omp declare target
#include "compiler/flang/tree/directives/clauses.h"
#include "compiler/flang/tree/directives/directives.h"

namespace ferry::flang {
namespace {

using Names = std::set<CharBlock>;
using DeclareTarget = parser::OpenMPDeclareTargetConstruct;

void addCalled(Scope& scope, Names& called) {
  auto add = [&](parser::CallStmt* call) {
    if (auto* name = call ? std::get_if<parser::Name>(&std::get<0>(call->call.t).u) : nullptr)
      called.insert(name->source);
  };
  auto in_block = [&](Block& block) {
    for (Statement& statement : block) {
      add(actionIn<parser::CallStmt>(statement));
      if (auto* test = actionIn<parser::IfStmt>(statement))
        if (auto* call =
                std::get_if<Indirection<parser::CallStmt>>(&std::get<1>(test->t).statement.u))
          add(&call->value());
    }
  };
  if (scope.body) visit(*scope.body, {.block = in_block});
  for (Scope& child : scope.children) addCalled(child, called);
}

// The subroutines that it calls, but for those that it or its hosts define or have interfaces for.
Names outsideSubroutines(Scope& scope) {
  Names called;
  addCalled(scope, called);
  called.erase(scope.name);
  for (const Scope* outer = &scope; outer; outer = outer->parent)
    for (const Scope& child : outer->children) called.erase(child.name);
  return called;
}

// Returns whether that leaves the directive with nothing to declare.
bool removeNames(Specification& directive, const Names& names, Names& removed) {
  size_t left = 0;
  bool changed = false;
  auto goes = [&](const parser::OmpObject* item) {
    const parser::Name* name = item ? nameOf(*item) : nullptr;
    if (!name || !names.contains(name->source)) {
      left++;
      return false;
    }
    removed.insert(name->source);
    return changed = true;
  };
  if (auto& arguments = std::get<1>(directive.t))
    arguments->v.remove_if([&](parser::OmpArgument& argument) {
      auto* place = std::get_if<parser::OmpLocator>(&argument.u);
      return goes(place ? std::get_if<parser::OmpObject>(&place->u) : nullptr);
    });
  auto empties = [&](auto* clause) {
    if (!clause) return false;
    auto& items = std::get<parser::OmpObjectList>(clause->v.t).v;
    items.remove_if([&](parser::OmpObject& item) { return goes(&item); });
    return items.empty();
  };
  clausesOf(directive).remove_if([&](Clause& clause) {
    return empties(std::get_if<Clause::To>(&clause.u)) ||
           empties(std::get_if<Clause::Enter>(&clause.u));
  });
  return changed && left == 0 && !findClause<Clause::Link>(directive);
}

void declareItself(Scope& procedure) {
  bool is_declared = false;
  takeDirectives(*procedure.declarations, [&](parser::OpenMPDeclarativeConstruct& construct) {
    auto* directive = std::get_if<DeclareTarget>(&construct.u);
    is_declared |= directive && findClause<Clause::DeviceType>(directive->v);
    return false;
  });
  if (is_declared) return;
  parser::OpenMPDeclarativeConstruct construct(
      DeclareTarget(make::directive(procedure.name, Directive::OMPD_declare_target)));
  entriesOf(*procedure.declarations)
      .emplace_back(parser::SpecificationConstruct(Indirection(std::move(construct))));
}

}  // namespace

void moveProcedureDeclarations(Tree& tree) {
  Names for_devices, for_host;
  forEachScope(tree.program, [&](Scope& scope) {
    std::optional<Names> outside;
    takeDirectives(*scope.declarations, [&](parser::OpenMPDeclarativeConstruct& construct) {
      auto* directive = std::get_if<DeclareTarget>(&construct.u);
      if (!directive) return false;
      if (!outside) outside = outsideSubroutines(scope);
      auto* type = findClause<Clause::DeviceType>(directive->v);
      bool is_host = type && type->v.v == parser::OmpDeviceTypeClause::DeviceTypeDescription::Host;
      return removeNames(directive->v, *outside, is_host ? for_host : for_devices);
    });
  });
  for (Scope& unit : scopesOf(tree.program))
    if (unit.body && for_devices.contains(unit.name)) declareItself(unit);
}

}  // namespace ferry::flang
