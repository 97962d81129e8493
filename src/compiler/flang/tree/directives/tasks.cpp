// The directives and clauses about tasks that Flang cannot lower.
//
// `depobj` and `interop` become calls of the runtime. A task whose dependences are not a fixed list
// waits for each in turn and is then not deferred, so no later task has to wait for it:
//
//   !$omp task depend(iterator(i=1:n), in: a(i))   -->   do i = 1, n
//                                                          !$omp task if(.false.) depend(in: a(i))
//                                                          !$omp end task
//                                                        end do
//                                                        !$omp task if(.false.)
#include "abi/offload.h"
#include "compiler/flang/markers.h"
#include "compiler/flang/tree/directives/directives.h"
#include "compiler/flang/tree/directives/externals.h"
#include "compiler/flang/tree/directives/iterators.h"

namespace ferry::flang {
namespace {

using Dependences = parser::OmpDependClause::TaskDep;
using Kind = Fortran::common::OmpDependenceKind;

// Null for any other clause.
Dependences* dependencesIn(Clause& clause) {
  auto* depend = std::get_if<Clause::Depend>(&clause.u);
  return depend ? std::get_if<Dependences>(&depend->v.u) : nullptr;
}

Kind kindOf(Dependences& dependences) {
  const auto* type = findModifier<parser::OmpTaskDependenceType>(std::get<0>(dependences.t));
  return type ? type->v : Kind::Inout;
}

Argument number(Passed as, int64_t value) { return {as, make::integer(value, 8)}; }

// As libomp numbers them.
Argument numberOf(Kind kind) {
  return number(Passed::Int32, kind == Kind::In              ? 1
                               : kind == Kind::Mutexinoutset ? 4
                               : kind == Kind::Inoutset      ? 8
                                                             : 3);
}

Argument object(const parser::OmpObject& item) {
  return {Passed::Int64Variable, expressionOf(item)};
}

// A device's depend objects hold nothing, since its tasks wait for all others instead.
Statement onHost(CharBlock at, Externals& externals, Block calls, Block otherwise = {}) {
  return externals.around(listOf<Statement>(make::ifThen(at, externals.hasTrait("kind", "host"),
                                                         std::move(calls), std::move(otherwise))));
}

Statement waitFor(CharBlock at, Clause clause) {
  Dependences& dependences = *dependencesIn(clause);
  if (kindOf(dependences) == Kind::Depobj) {
    Externals externals(at);
    Block calls;
    for (parser::OmpObject& item : std::get<1>(dependences.t).v)
      calls.push_back(externals.call("__ferry_depobj_wait", object(item)));
    return onHost(
        at, externals, std::move(calls),
        listOf<Statement>(make::construct(make::directive(at, Directive::OMPD_taskwait))));
  }
  // A task that excludes others has to find them finished.
  if (kindOf(dependences) == Kind::Mutexinoutset)
    std::get<0>(dependences.t) =
        listOf<Dependences::Modifier>(parser::OmpTaskDependenceType(Kind::Inout));
  return make::construct(
      make::directive(at, Directive::OMPD_task,
                      listOf<Clause>(std::move(clause), make::ifClause(make::logical(false)))));
}

void lowerDependences(Statement& statement, Specification& directive, Tree& tree) {
  bool is_wait = directive.DirId() == Directive::OMPD_taskwait;
  if (llvm::none_of(clausesOf(directive), [&](Clause& clause) {
        Dependences* dependences = dependencesIn(clause);
        return dependences &&
               (is_wait || hasIterator(clause) || kindOf(*dependences) == Kind::Depobj);
      }))
    return;
  CharBlock at = directive.source;
  if (findClause<Clause::Detach>(directive))
    failAt(tree.locate(at),
           "a task with 'detach' cannot have an iterator or a depend object; list its dependences");
  Block steps;
  for (Clause& clause : takeClauses(directive, dependencesIn))
    steps.push_back(forEachValue(at, std::move(clause),
                                 [&](Clause plain) { return waitFor(at, std::move(plain)); }));
  removeNowait(statement);
  if (directive.DirId() == Directive::OMPD_task) {
    removeClauses<Clause::If>(directive);
    clausesOf(directive).push_back(make::ifClause(make::logical(false)));
  }
  if (!is_wait) steps.push_back(std::move(statement));
  statement = make::sequence(at, std::move(steps));
}

Statement lowerDepobj(Specification& directive, Tree& tree) {
  const parser::OmpObject* handle = argumentOf(directive);
  auto require = [&](bool holds) {
    if (!holds)
      failAt(tree.locate(directive.source),
             "'depobj' takes one object, and one of 'destroy', 'update' with a dependence type, or "
             "'depend' with one item");
  };
  require(handle && clausesOf(directive).size() == 1);
  Clause& clause = clausesOf(directive).front();
  Externals externals(directive.source);
  Block call;
  if (Dependences* dependences = dependencesIn(clause)) {
    auto& items = std::get<1>(dependences->t).v;
    require(items.size() == 1 && !hasIterator(clause) && kindOf(*dependences) != Kind::Depobj);
    Argument address{Passed::Int64, externals.intrinsic("loc", expressionOf(items.front()))};
    call.push_back(externals.call("__ferry_depobj_create", object(*handle), std::move(address),
                                  numberOf(kindOf(*dependences))));
  } else if (auto* update = std::get_if<Clause::Update>(&clause.u)) {
    auto* type = update->v ? std::get_if<parser::OmpTaskDependenceType>(&update->v->u) : nullptr;
    require(type != nullptr);
    call.push_back(externals.call("__ferry_depobj_update", object(*handle), numberOf(type->v)));
  } else {
    require(std::holds_alternative<Clause::Destroy>(clause.u));
    call.push_back(externals.call("__ferry_depobj_destroy", object(*handle)));
  }
  return onHost(directive.source, externals, std::move(call));
}

Statement lowerInterop(Specification& directive, Tree& tree) {
  CharBlock at = directive.source;
  Externals externals(at);
  Block steps;
  for (Clause& clause : takeClauses(directive, dependencesIn))
    steps.push_back(forEachValue(at, std::move(clause),
                                 [&](Clause plain) { return waitFor(at, std::move(plain)); }));
  auto* device = findClause<Clause::Device>(directive);
  parser::Name chosen = externals.variable(
      8, device ? copy(unwrap(std::get<1>(device->v.t))) : make::integer(abi::kDefaultDevice));
  for (Clause& clause : clausesOf(directive)) {
    auto* destroy = std::get_if<Clause::Destroy>(&clause.u);
    if (auto* init = std::get_if<Clause::Init>(&clause.u))
      steps.push_back(externals.call("__ferry_interop_init", object(std::get<1>(init->v.t)),
                                     Argument{Passed::Int64, make::variable(chosen)}));
    else if (auto* use = std::get_if<Clause::Use>(&clause.u))
      steps.push_back(externals.call("__ferry_interop_use", object(use->v.v)));
    else if (destroy && destroy->v)
      steps.push_back(externals.call("__ferry_interop_destroy", object(destroy->v->v)));
    else if (!std::holds_alternative<Clause::Device>(clause.u) &&
             !std::holds_alternative<Clause::Nowait>(clause.u))
      failAt(tree.locate(clause.source),
             "'interop' takes only 'init', 'use' and 'destroy' with an object, 'device', 'depend' "
             "and 'nowait'");
  }
  return externals.around(std::move(steps));
}

// A task around the region takes part in the reduction, and the region works on that task's copy.
void moveReductionToTask(Statement& statement, Specification& directive) {
  std::list<Clause> clauses = takeClauses<Clause::InReduction>(directive);
  if (clauses.empty()) return;
  std::set<CharBlock> names;
  std::list<parser::OmpObject> items;
  for (Clause& clause : clauses)
    for (parser::OmpObject& item : std::get<1>(std::get<Clause::InReduction>(clause.u).v.t).v) {
      names.insert(rootOf(item).source);
      items.push_back(copy(item));
    }
  clausesOf(directive).remove_if([&](Clause& clause) {
    auto* map = std::get_if<Clause::Map>(&clause.u);
    if (!map) return false;
    auto& mapped = std::get<1>(map->v.t).v;
    mapped.remove_if([&](parser::OmpObject& item) { return names.contains(rootOf(item).source); });
    return mapped.empty();
  });
  clausesOf(directive).push_back(
      make::mapClause(parser::OmpMapType::Value::Tofrom, std::move(items)));
  removeNowait(statement);
  clauses.splice(clauses.end(), takeClauses<Clause::Depend>(directive));
  clauses.push_back(make::ifClause(make::logical(false)));
  clauses.emplace_back(Clause::Default(parser::OmpDefaultClause::DataSharingAttribute::Shared));
  Specification task = make::directive(directive.source, Directive::OMPD_task, std::move(clauses));
  statement = make::construct(std::move(task), listOf<Statement>(std::move(statement)));
}

// Returns whether there was a name, such as `max`, which `+` has now replaced.
template <typename Modifiers>
bool hideReductionName(Modifiers& modifiers) {
  const auto* identifier = findModifier<parser::OmpReductionIdentifier>(modifiers);
  if (!identifier || !std::holds_alternative<parser::ProcedureDesignator>(identifier->u))
    return false;
  modifiers->front().u = parser::OmpReductionIdentifier(
      parser::DefinedOperator(parser::DefinedOperator::IntrinsicOperator::Add));
  return true;
}

Clause asPlainReduction(Clause clause) {
  auto& [modifiers, items] = std::get<Clause::InReduction>(clause.u).v.t;
  std::list<parser::OmpReductionClause::Modifier> identifier;
  if (modifiers) identifier.emplace_back(std::move(std::get<0>(modifiers->front().u)));
  return {Clause::Reduction(
      parser::OmpReductionClause(std::optional(std::move(identifier)), std::move(items)))};
}

// Flang looks up a reduction's name only in a `reduction` clause, so an empty construct gets one.
void respellReductions(Statement& statement) {
  Specification* directive = anyDirectiveOf(statement);
  if (!directive) return;
  std::list<Clause> plain;
  bool has_names = false;
  for (Clause& clause : clausesOf(*directive)) {
    if (auto* group = std::get_if<Clause::TaskReduction>(&clause.u)) {
      hideReductionName(std::get<0>(group->v.t));
    } else if (auto* part = std::get_if<Clause::InReduction>(&clause.u)) {
      plain.push_back(asPlainReduction(copy(clause)));
      has_names |= hideReductionName(std::get<0>(part->v.t));
    } else if (auto* own = std::get_if<Clause::Reduction>(&clause.u);
               own && std::get<0>(own->v.t)) {
      std::get<0>(own->v.t)->remove_if([](auto& modifier) {
        auto* kind = std::get_if<parser::OmpReductionModifier>(&modifier.u);
        return kind && kind->v == parser::OmpReductionModifier::Value::Task;
      });
    }
  }
  if (!has_names) return;
  Externals externals(directive->source);
  Statement marker = externals.marker(markers::kTaskReductions, {}, {});
  Statement empty = make::construct(
      make::directive(directive->source, Directive::OMPD_parallel, std::move(plain)));
  statement = externals.around(
      listOf<Statement>(std::move(marker), std::move(empty), std::move(statement)));
}

}  // namespace

void lowerTasks(Tree& tree) {
  forEachStatement(tree, [&](Statement& statement) {
    Specification* directive = anyDirectiveOf(statement);
    if (!directive) return;
    if (directive->DirId() == Directive::OMPD_depobj) {
      statement = lowerDepobj(*directive, tree);
    } else if (directive->DirId() == Directive::OMPD_interop) {
      statement = lowerInterop(*directive, tree);
    } else {
      if (hasLeaf(*directive, Directive::OMPD_target)) moveReductionToTask(statement, *directive);
      lowerDependences(statement, *anyDirectiveOf(statement), tree);
    }
  });
  forEachStatement(tree, respellReductions);
}

}  // namespace ferry::flang
