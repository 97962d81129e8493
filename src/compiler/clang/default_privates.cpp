// Clang describes a scalar that `default(private)` or `default(firstprivate)` covers just as one
// with no clause, which the threads of a combined directive share. The checker must tell them
// apart.
#include <clang/AST/StmtOpenMP.h>

#include "compiler/clang/code_visitor.h"
#include "compiler/clang/repairs.h"

namespace ferry::driver {
namespace {

using namespace clang;

class DefaultPrivates : public CodeVisitor {
 public:
  explicit DefaultPrivates(CompilerInstance& compiler)
      : CodeVisitor(compiler, SystemHeaders::Skip) {}

 private:
  bool VisitOMPExecutableDirective(OMPExecutableDirective* region) override {
    using llvm::omp::DefaultKind;
    if (!isOpenMPTargetExecutionDirective(region->getDirectiveKind())) return true;
    for (const auto* rule : region->getClausesOfKind<OMPDefaultClause>()) {
      if (rule->getDefaultKind() != DefaultKind::OMP_DEFAULT_private &&
          rule->getDefaultKind() != DefaultKind::OMP_DEFAULT_firstprivate)
        continue;
      // A clause with a place counts as written by the user.
      for (OMPClause* clause : region->clauses())
        if (isa<OMPFirstprivateClause>(clause) && clause->isImplicit())
          clause->setLocStart(rule->getBeginLoc());
    }
    return true;
  }
};

}  // namespace

Consumer restateDefaultPrivates(CompilerInstance& compiler) {
  return std::make_unique<DefaultPrivates>(compiler);
}

}  // namespace ferry::driver
