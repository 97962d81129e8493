// directives/loop_results.cpp puts a mapped integer after each `linear` pointer of a target
// construct, in the same clause. Here that integer's last value becomes how far the pointer moved.
#include <clang/Sema/Sema.h>

#include "compiler/clang/ast_tools.h"
#include "compiler/clang/code_visitor.h"
#include "compiler/clang/repairs.h"

namespace ferry::driver {
namespace {

using namespace clang;

class LinearPointers : public CodeVisitor {
 public:
  explicit LinearPointers(CompilerInstance& compiler)
      : CodeVisitor(compiler, SystemHeaders::Visit) {}

 private:
  bool VisitOMPExecutableDirective(OMPExecutableDirective* loop) override {
    for (OMPClause* clause : loop->clauses())
      if (auto* linear = dyn_cast<OMPLinearClause>(clause))
        for (size_t at = 1; at < linear->varlist_size(); at++)
          if (isLinearDistance(linear->getVarRefs()[at])) measure(*linear, at);
    return true;
  }

  void measure(OMPLinearClause& clause, size_t at) {
    Sema& sema = compiler_.getSema();
    SourceLocation where = clause.getBeginLoc();
    Expr* moved = sema.CreateBuiltinBinOp(where, BO_Sub, clause.getPrivates()[at - 1],
                                          clause.getInits()[at - 1])
                      .get();
    auto* assignment = cast<BinaryOperator>(clause.getFinals()[at]->IgnoreImplicit());
    assignment->setRHS(AstBuilder(compiler_.getASTContext(), where)
                           .convert(moved, assignment->getType(), CK_IntegralCast));
  }
};

}  // namespace

bool isLinearDistance(const Expr* item) {
  return variableIn(item) && variableIn(item)->getName().starts_with("ferry_distance_");
}

Consumer measureLinearPointers(CompilerInstance& compiler) {
  return std::make_unique<LinearPointers>(compiler);
}

}  // namespace ferry::driver
