// A class member in a data-sharing clause is named through a reference that Clang declares, and the
// construct's code must use that name too. In the instance of a member template or of a generic
// lambda, and for an array section inside another construct, Clang 22 leaves the code naming the
// member itself, which all threads then share. It now names the reference.
#include <clang/AST/DeclOpenMP.h>

#include "compiler/clang/ast_tools.h"
#include "compiler/clang/code_visitor.h"
#include "compiler/clang/repairs.h"

namespace ferry::driver {
namespace {

using namespace clang;

const ValueDecl* ownMemberIn(const Stmt* code) {
  const auto* member = dyn_cast_or_null<MemberExpr>(code);
  return member && isa<CXXThisExpr>(member->getBase()->IgnoreParenImpCasts())
             ? member->getMemberDecl()
             : nullptr;
}

using References = llvm::DenseMap<const ValueDecl*, const VarDecl*>;

References referencesOf(const OMPExecutableDirective& directive) {
  References references;
  for (const OMPClause* clause : directive.clauses()) {
    if (!isOpenMPPrivate(clause->getClauseKind())) continue;
    for (const Stmt* item : clause->children()) {
      const auto* reference =
          dyn_cast_or_null<OMPCapturedExprDecl>(variableIn(arrayOf(cast<Expr>(item))));
      if (reference && reference->getInit())
        if (const ValueDecl* member = ownMemberIn(reference->getInit()->IgnoreParenImpCasts()))
          references[member] = reference;
    }
  }
  return references;
}

// Whether its code is in a function of its own, or has copies of its own.
bool standsApart(const Stmt& code) {
  const auto* directive = dyn_cast<OMPExecutableDirective>(&code);
  if (!directive) return isa<LambdaExpr>(code);
  OpenMPDirectiveKind kind = directive->getDirectiveKind();
  return isOpenMPParallelDirective(kind) || isOpenMPTeamsDirective(kind) ||
         isOpenMPTaskingDirective(kind) || isOpenMPTargetExecutionDirective(kind) ||
         !referencesOf(*directive).empty();
}

class PrivateMembers : public CodeVisitor {
 public:
  explicit PrivateMembers(CompilerInstance& compiler)
      : CodeVisitor(compiler, SystemHeaders::Skip) {}

 private:
  bool VisitOMPExecutableDirective(OMPExecutableDirective* directive) override {
    References references = referencesOf(*directive);
    if (!references.empty() && directive->hasAssociatedStmt())
      rename(*directive->children().begin(), references, /*is_apart=*/false);
    return true;
  }

  void rename(Stmt*& slot, const References& references, bool is_apart) {
    if (!slot) return;
    if (const VarDecl* reference = references.lookup(ownMemberIn(slot))) {
      if (is_apart)
        return reject(slot->getBeginLoc(),
                      "Clang would use the class member here and not the copy that "
                      "the construct further out makes; name a local variable in its clause");
      slot = AstBuilder(compiler_.getASTContext(), slot->getBeginLoc())
                 .name(const_cast<VarDecl*>(reference), /*is_captured=*/true);
    } else if (auto* region = dyn_cast<CapturedStmt>(slot)) {
      rename(statementOf(*region), references, is_apart);
      region->getCapturedDecl()->setBody(statementOf(*region));
    } else {
      for (Stmt*& child : slot->children())
        rename(child, references, is_apart || standsApart(*slot));
    }
  }
};

}  // namespace

Consumer renamePrivateMembers(CompilerInstance& compiler) {
  return std::make_unique<PrivateMembers>(compiler);
}

}  // namespace ferry::driver
