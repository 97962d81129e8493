// Flang takes `thread_limit` on `target` alone, or with `teams`. Any other combined construct that
// has it is split, and so is one with a variable that is both first- and lastprivate, each clause
// going where OpenMP says that it applies:
//
//   !$omp target parallel do thread_limit(n) reduction(+: s)
//     -->   !$omp target thread_limit(n) map(s)
//           !$omp parallel do reduction(+: s)
#include "compiler/flang/tree/loops/nests.h"
#include "compiler/flang/tree/rewrites.h"

namespace ferry::flang {
namespace {

bool isForTargetAlone(const Clause& clause) {
  using enum llvm::omp::Clause;
  if (const auto* condition = std::get_if<Clause::If>(&clause.u)) {
    const auto* leaf = findModifier<parser::OmpDirectiveNameModifier>(std::get<0>(condition->v.t));
    return leaf && leaf->v == Directive::OMPD_target;
  }
  return llvm::is_contained(
      {OMPC_thread_limit, OMPC_map, OMPC_defaultmap, OMPC_device, OMPC_depend, OMPC_nowait,
       OMPC_is_device_ptr, OMPC_has_device_addr, OMPC_uses_allocators, OMPC_in_reduction},
      clause.Id());
}

void shareClauses(Specification& inner, Specification& target) {
  std::list<Clause>&all = clausesOf(inner), &moved = clausesOf(target);
  for (auto clause = all.begin(); clause != all.end();)
    isForTargetAlone(*clause) ? moved.splice(moved.end(), all, clause++) : void(++clause);
  for (Clause& clause : all) {
    using enum llvm::omp::Clause;
    if (llvm::is_contained({OMPC_reduction, OMPC_lastprivate, OMPC_linear}, clause.Id()))
      for (const parser::Name& result : variablesIn(clause)) mapResult(target, result);
  }
  for (Clause& clause : all) {
    if (auto* condition = std::get_if<Clause::If>(&clause.u);
        condition && !std::get<0>(condition->v.t))
      moved.push_back(copy(clause));
    if (!std::holds_alternative<Clause::Firstprivate>(clause.u)) continue;
    Clause first = copy(clause);
    std::list<parser::OmpObject>& items = std::get<Clause::Firstprivate>(first.u).v.v;
    items.remove_if([&](const parser::OmpObject& item) {
      return nameOf(item) && lists<Clause::Map>(target, *nameOf(item));
    });
    if (!items.empty()) moved.push_back(std::move(first));
  }
  // `simd` has none.
  if (inner.DirId() == Directive::OMPD_simd) removeClauses<Clause::Firstprivate>(inner);
}

template <typename Construct>
void takeEndClauses(Construct* construct, Specification& begin) {
  if (!construct || !std::get<2>(construct->t)) return;
  clausesOf(begin).splice(clausesOf(begin).end(), clausesOf(*std::get<2>(construct->t)));
  rename(*std::get<2>(construct->t), begin.DirId());
}

bool needsSplit(Specification& directive) {
  for (Clause& clause : clausesOf(directive))
    if (std::holds_alternative<Clause::Lastprivate>(clause.u))
      for (const parser::Name& variable : variablesIn(clause))
        if (lists<Clause::Firstprivate>(directive, variable)) return true;
  return hasClause<Clause::ThreadLimit>(directive);
}

void split(Statement& statement) {
  Specification* directive = directiveOf(statement);
  if (!directive || directive->DirId() == Directive::OMPD_target ||
      !hasLeaf(*directive, Directive::OMPD_target) || hasLeaf(*directive, Directive::OMPD_teams) ||
      !needsSplit(*directive))
    return;
  rename(*directive, llvm::omp::getCompoundConstruct(
                         llvm::omp::getLeafConstructs(directive->DirId()).drop_front()));
  takeEndClauses(constructIn<LoopConstruct>(statement), *directive);
  takeEndClauses(constructIn<parser::OmpBlockConstruct>(statement), *directive);
  Specification target = make::directive(directive->source, Directive::OMPD_target);
  shareClauses(*directive, target);
  statement = make::construct(std::move(target), listOf<Statement>(std::move(statement)));
}

}  // namespace

void splitCombinedTargets(Tree& tree) {
  visit(tree.program, {.block = [](Block& block) { llvm::for_each(block, split); }});
}

}  // namespace ferry::flang
