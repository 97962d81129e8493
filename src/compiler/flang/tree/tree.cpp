#include "compiler/flang/tree/tree.h"

namespace ferry::flang {

SourceLocation Tree::locate(parser::CharBlock text) const {
  auto range = sources.GetSourcePositionRange(text);
  if (!range) return {};
  const parser::SourcePosition& start = range->first;
  return {*start.path, static_cast<uint32_t>(start.line), static_cast<uint32_t>(start.column)};
}

Specification* directiveOf(parser::ExecutionPartConstruct& statement) {
  if (auto* block = constructIn<parser::OmpBlockConstruct>(statement))
    return &std::get<parser::OmpBeginDirective>(block->t);
  if (auto* loop = constructIn<parser::OpenMPLoopConstruct>(statement))
    return &std::get<parser::OmpBeginLoopDirective>(loop->t);
  auto* alone = constructIn<parser::OpenMPStandaloneConstruct>(statement);
  auto* simple = alone ? std::get_if<parser::OpenMPSimpleStandaloneConstruct>(&alone->u) : nullptr;
  return simple ? &simple->v : nullptr;
}

bool hasLeaf(const Specification& directive, Directive leaf) {
  return llvm::is_contained(llvm::omp::getLeafConstructsOrSelf(directive.DirId()), leaf);
}

bool usesDevice(const Specification& directive) {
  return hasLeaf(directive, Directive::OMPD_target) ||
         llvm::is_contained({Directive::OMPD_target_data, Directive::OMPD_target_enter_data,
                             Directive::OMPD_target_exit_data, Directive::OMPD_target_update},
                            directive.DirId());
}

void rename(Specification& directive, Directive name) {
  std::get<parser::OmpDirectiveName>(directive.t).v = name;
}

std::list<Clause>& clausesOf(Specification& directive) {
  auto& clauses = std::get<std::optional<parser::OmpClauseList>>(directive.t);
  if (!clauses) clauses.emplace(std::list<Clause>()).source = directive.source;
  return clauses->v;
}

const parser::Name* nameOf(const parser::OmpObject& item) {
  const auto* designator = std::get_if<parser::Designator>(&item.u);
  const auto* data = designator ? std::get_if<parser::DataRef>(&designator->u) : nullptr;
  return data ? std::get_if<parser::Name>(&data->u) : nullptr;
}

}  // namespace ferry::flang
