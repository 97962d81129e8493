// Flang refuses a `requires` that follows a device construct, even another program unit's. Ferry
// keeps the promises of the clauses about memory itself, so such a directive is dropped.
#include "compiler/flang/tree/rewrites.h"
#include "compiler/flang/tree/tree.h"

namespace ferry::flang {
namespace {

bool requiresOnlyMemory(const parser::OpenMPDeclarativeConstruct& construct) {
  using llvm::omp::Clause;
  const auto* directive = std::get_if<parser::OpenMPRequiresConstruct>(&construct.u);
  return directive && llvm::all_of(directive->v.Clauses().v, [](const parser::OmpClause& clause) {
           return llvm::is_contained(
               {Clause::OMPC_unified_shared_memory, Clause::OMPC_self_maps,
                Clause::OMPC_unified_address, Clause::OMPC_dynamic_allocators},
               clause.Id());
         });
}

}  // namespace

void dropLateRequirements(Tree& tree) {
  const char* first_construct = nullptr;
  auto find_first = [&](Specification& directive) {
    if (!first_construct &&
        (usesDevice(directive) || directive.DirId() == Directive::OMPD_declare_target))
      first_construct = directive.source.begin();
  };
  auto is_late = [&](const parser::OpenMPDeclarativeConstruct& construct) {
    return first_construct && construct.source.begin() > first_construct &&
           requiresOnlyMemory(construct);
  };
  auto drop = [&](parser::SpecificationPart& part) {
    std::get<std::list<parser::OpenMPDeclarativeConstruct>>(part.t).remove_if(is_late);
    std::get<std::list<parser::DeclarationConstruct>>(part.t).remove_if([&](auto& declaration) {
      using Wrapped = Fortran::common::Indirection<parser::OpenMPDeclarativeConstruct>;
      auto* specification = std::get_if<parser::SpecificationConstruct>(&declaration.u);
      auto* directive = specification ? std::get_if<Wrapped>(&specification->u) : nullptr;
      return directive && is_late(directive->value());
    });
  };
  visit(tree.program, {.declarations = drop, .directive = find_first});
}

}  // namespace ferry::flang
