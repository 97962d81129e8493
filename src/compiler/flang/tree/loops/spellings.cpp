// Loop directives that Flang refuses or runs badly become others that mean the same.
//
// It has no `parallel loop`, and refuses `order` on `loop` and `distribute`, whose schedules are
// the same with or without it. It also spreads a `teams loop` over all threads, which leaves none
// for a parallel region inside; that one becomes `teams distribute`. A `taskloop simd` loses its
// `simd`, which only allows what the optimiser finds by itself. Directly in `teams` it refuses a
// `loop` that is bound to anything else, which is then a `parallel do` of one thread. So is one in
// `parallel` that is bound to the thread, whose iterations Flang would share out.
#include "compiler/flang/tree/loops/nests.h"
#include "compiler/flang/tree/rewrites.h"

namespace ferry::flang {
namespace {

void respell(LoopConstruct& loop, Directive name) {
  rename(loop, name);
  removeClauses<Clause::Bind>(directiveOf(loop));
}

bool holdsParallelRegion(LoopConstruct& loop) {
  bool found = false;
  visit(std::get<Block>(loop.t), {.directive = [&](Specification& inner) {
          found |= hasLeaf(inner, Directive::OMPD_parallel);
        }});
  return found;
}

bool isForSimdAlone(const Clause& clause) {
  using enum llvm::omp::Clause;
  if (const auto* condition = std::get_if<Clause::If>(&clause.u)) {
    const auto* leaf = findModifier<parser::OmpDirectiveNameModifier>(std::get<0>(condition->v.t));
    return leaf && leaf->v == Directive::OMPD_simd;
  }
  return llvm::is_contained(
      {OMPC_simdlen, OMPC_safelen, OMPC_aligned, OMPC_nontemporal, OMPC_order}, clause.Id());
}

void dropSimd(LoopConstruct& loop) {
  Specification& begin = directiveOf(loop);
  rename(loop,
         llvm::omp::getCompoundConstruct(llvm::omp::getLeafConstructs(begin.DirId()).drop_back()));
  clausesOf(begin).remove_if(isForSimdAlone);
}

void respellLoop(LoopConstruct& loop) {
  Specification& begin = directiveOf(loop);
  if (hasLeaf(begin, Directive::OMPD_loop) || hasLeaf(begin, Directive::OMPD_distribute))
    removeClauses<Clause::Order>(begin);
  if (begin.DirId() == Directive::OMPD_parallel_loop) respell(loop, Directive::OMPD_parallel_do);
  if (begin.DirId() == Directive::OMPD_teams_loop && holdsParallelRegion(loop))
    respell(loop, Directive::OMPD_teams_distribute);
  if (begin.DirId() == Directive::OMPD_target_teams_loop && holdsParallelRegion(loop))
    respell(loop, Directive::OMPD_target_teams_distribute);
  if (hasLeaf(begin, Directive::OMPD_taskloop) && hasLeaf(begin, Directive::OMPD_simd))
    dropSimd(loop);
}

bool isBoundWithin(parser::OmpBindClause::Binding around, LoopConstruct& loop) {
  return llvm::any_of(directiveOf(loop).Clauses().v, [&](const Clause& clause) {
    const auto* bind = std::get_if<Clause::Bind>(&clause.u);
    return bind && bind->v.v != around;
  });
}

void respellBoundLoops(Statement& statement) {
  using Binding = parser::OmpBindClause::Binding;
  auto* region = constructIn<parser::OmpBlockConstruct>(statement);
  bool is_teams = region && hasLeaf(region->BeginDir(), Directive::OMPD_teams);
  if (!is_teams && !(region && hasLeaf(region->BeginDir(), Directive::OMPD_parallel))) return;
  std::set<LoopConstruct*> loops;
  visit(std::get<Block>(region->t), {.block = [&](Block& block) {
          for (Statement& inner : block) {
            if (!directiveOf(inner)) continue;
            visit(inner, {.block = [&](Block& deeper) {
                    for (Statement& held : deeper) loops.erase(constructIn<LoopConstruct>(held));
                  }});
            auto* loop = constructIn<LoopConstruct>(inner);
            if (loop && directiveOf(*loop).DirId() == Directive::OMPD_loop &&
                isBoundWithin(is_teams ? Binding::Teams : Binding::Parallel, *loop))
              loops.insert(loop);
          }
        }});
  for (LoopConstruct* loop : loops) {
    respell(*loop, Directive::OMPD_parallel_do);
    Specification& directive = directiveOf(*loop);
    parser::OmpIfClause never(std::optional<std::list<parser::OmpIfClause::Modifier>>(),
                              wrap<parser::ScalarLogicalExpr>(make::logical(false)));
    clausesOf(directive).emplace_back(Clause::If(std::move(never))).source = directive.source;
  }
}

}  // namespace

void respellLoops(Tree& tree) {
  forEachLoopConstruct(tree, respellLoop);
  visit(tree.program, {.block = [](Block& block) { llvm::for_each(block, respellBoundLoops); }});
}

}  // namespace ferry::flang
