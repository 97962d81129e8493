// A scalar that a `block` inside a target region declares, and that a construct further in uses, is
// made firstprivate on the region. Flang's lowering then crashes, since it does not exist there
// yet. This takes the attribute away again.
#pragma once

namespace Fortran::semantics {
class Scope;
}

namespace ferry::flang {

void keepBlockVariablesLocal(Fortran::semantics::Scope& scope);

}  // namespace ferry::flang
