// Loop directives that Flang refuses or runs badly become others that mean the same.
//
// It has no `parallel loop`, and refuses `order` on `loop` and `distribute`, whose schedules are
// the same with or without it. It also spreads a `teams loop` over all threads, which leaves none
// for a parallel region inside; that one becomes `teams distribute`.
#include "compiler/flang/tree/rewrites.h"
#include "compiler/flang/tree/tree.h"

namespace ferry::flang {
namespace {

void respell(parser::OpenMPLoopConstruct& loop, Directive name) {
  Specification& begin = std::get<parser::OmpBeginLoopDirective>(loop.t);
  rename(begin, name);
  removeClauses<Clause::Bind>(begin);
  if (auto& end = std::get<std::optional<parser::OmpEndLoopDirective>>(loop.t)) rename(*end, name);
}

bool holdsParallelRegion(parser::OpenMPLoopConstruct& loop) {
  bool found = false;
  visit(std::get<parser::Block>(loop.t), {.directive = [&](Specification& inner) {
          found |= hasLeaf(inner, Directive::OMPD_parallel);
        }});
  return found;
}

void respellLoop(parser::OpenMPLoopConstruct& loop) {
  Specification& begin = std::get<parser::OmpBeginLoopDirective>(loop.t);
  if (hasLeaf(begin, Directive::OMPD_loop) || hasLeaf(begin, Directive::OMPD_distribute))
    removeClauses<Clause::Order>(begin);
  if (begin.DirId() == Directive::OMPD_parallel_loop) respell(loop, Directive::OMPD_parallel_do);
  if (begin.DirId() == Directive::OMPD_teams_loop && holdsParallelRegion(loop))
    respell(loop, Directive::OMPD_teams_distribute);
  if (begin.DirId() == Directive::OMPD_target_teams_loop && holdsParallelRegion(loop))
    respell(loop, Directive::OMPD_target_teams_distribute);
}

}  // namespace

void respellLoops(Tree& tree) {
  visit(tree.program, {.block = [](parser::Block& block) {
          for (parser::ExecutionPartConstruct& statement : block)
            if (auto* loop = constructIn<parser::OpenMPLoopConstruct>(statement))
              respellLoop(*loop);
        }});
}

}  // namespace ferry::flang
