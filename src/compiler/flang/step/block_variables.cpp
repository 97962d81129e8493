#include "compiler/flang/step/block_variables.h"

#include <flang/Semantics/scope.h>

namespace ferry::flang {
namespace {

using Fortran::semantics::Scope;
using Fortran::semantics::Symbol;

bool isDeclaredWithin(const Symbol& variable, const Scope& construct) {
  for (const Scope* scope = &variable.GetUltimate().owner(); !scope->IsTopLevel();
       scope = &scope->parent())
    if (&scope->parent() == &construct) return true;
  return false;
}

}  // namespace

void keepBlockVariablesLocal(Scope& scope) {
  if (scope.kind() == Scope::Kind::OtherConstruct)
    for (auto& [name, symbol] : scope)
      if (symbol->test(Symbol::Flag::OmpFirstPrivate) && isDeclaredWithin(*symbol, scope)) {
        symbol->set(Symbol::Flag::OmpFirstPrivate, false);
        symbol->set(Symbol::Flag::OmpImplicit, false);
      }
  for (Scope& inner : scope.children()) keepBlockVariablesLocal(inner);
}

}  // namespace ferry::flang
