// In a non-rectangular nest, the bounds of a collapsed loop depend on an outer one. Clang 22 runs
// through the box around the nest, and skips the points that lie outside it. Two results go wrong:
//
//   - `lastprivate` copies from the thread that has the box's last point, which may be outside. So
//     before the loop, the box is cut back to the last point that is inside.
//   - An index gets the last value that it has in the box. It now gets the one that it has after a
//     copy of the loops' headers has run, which the optimiser mostly reduces to a formula.
#include <clang/Sema/Sema.h>

#include "compiler/clang/ast_tools.h"
#include "compiler/clang/code_visitor.h"
#include "compiler/clang/repairs.h"

namespace ferry::driver {
namespace {

using namespace clang;
using Replacements = llvm::DenseMap<const VarDecl*, Expr*>;

class Nest {
 public:
  Nest(CompilerInstance& compiler, OMPLoopDirective& directive)
      : compiler_(compiler),
        ast_(compiler.getASTContext()),
        directive_(directive),
        where_(directive.getBeginLoc()),
        build_(ast_, where_) {}

  void repair() {
    for (const auto* clause : directive_.getClausesOfKind<OMPLinearClause>())
      for (const Expr* item : clause->varlist())
        if (!isIndex(item))
          reject(compiler_, item->getExprLoc(),
                 "Clang would step this variable at points outside the non-rectangular nest too; "
                 "compute it from the loops' indices, or collapse fewer loops");
    bool copies_out =
        llvm::any_of(directive_.getClausesOfKind<OMPLastprivateClause>(), [&](auto* c) {
          return !llvm::all_of(c->varlist(), [&](const Expr* item) { return isIndex(item); });
        });
    if (copies_out) endAtLastPoint();
    for (auto [level, inside] : llvm::enumerate(directive_.finals_conditions()))
      if (inside) giveLastValue(level);
  }

 private:
  bool isIndex(const Expr* item) const {
    return llvm::any_of(directive_.counters(),
                        [&](const Expr* index) { return variableIn(index) == variableIn(item); });
  }

  // if (the nest is not empty) for (; last > 0 && (indices = point(last), !inside); --last);
  void endAtLastPoint() {
    Expr* last = directive_.getLastIteration()->IgnoreImpCasts();
    if (!variableIn(last) || !directive_.getPreInits()) return;  // a constant: the nest is a box
    Replacements at_last = {{variableIn(directive_.getIterationVariable()), last}};
    Expr* inside = nullptr;
    for (Expr* test : directive_.finals_conditions())
      if (test) inside = inside ? binary(BO_LAnd, inside, test) : test;
    Expr* outside = unary(UO_LNot, inside);
    for (Expr* update : llvm::reverse(directive_.updates()))
      outside = BinaryOperator::Create(ast_, copy(update, at_last), outside, BO_Comma,
                                       outside->getType(), VK_PRValue, OK_Ordinary, where_, {});
    Stmt* search = loop(binary(BO_LAnd, binary(BO_GT, last, build_.number(0, ast_.IntTy)), outside),
                        unary(UO_PreDec, last), new (ast_) NullStmt(where_));

    std::vector<Stmt*> steps;
    if (auto* several = dyn_cast<CompoundStmt>(directive_.getPreInits()))
      llvm::append_range(steps, several->body());
    else
      steps.push_back(directive_.getPreInits());
    llvm::append_range(steps, directive_.inits());
    llvm::copy_if(directive_.dependent_inits(), std::back_inserter(steps), std::identity());
    steps.push_back(IfStmt::Create(ast_, where_, IfStatementKind::Ordinary, nullptr, nullptr,
                                   directive_.getPreCond(), where_, where_, search));
    directive_.setPreInits(build_.block(steps));
  }

  // index = ({ T i, k; for (i = ...) for (k = ...); k; })
  void giveLastValue(size_t level) {
    auto* assignment = dyn_cast<BinaryOperator>(directive_.finals()[level]->IgnoreImplicit());
    std::vector<ForStmt*> loops;
    OMPLoopBasedDirective::doForAllLoops(
        directive_.getInnermostCapturedStmt()->getCapturedStmt(), true, level + 1,
        [&](unsigned, Stmt* loop) { return loops.push_back(dyn_cast<ForStmt>(loop)), false; });
    if (!assignment || llvm::is_contained(loops, nullptr)) return;  // no index outlives such a loop

    std::vector<Stmt*> steps;
    Replacements own;
    for (const Expr* counter : directive_.counters().take_front(level + 1)) {
      VarDecl* index =
          VarDecl::Create(ast_, directive_.getInnermostCapturedStmt()->getCapturedDecl(), where_,
                          where_, &ast_.Idents.get("index"), counter->getType(), nullptr, SC_None);
      index->setImplicit();
      index->markUsed(ast_);
      own[variableIn(counter)] = build_.name(index);
      steps.push_back(new (ast_) DeclStmt(DeclGroupRef(index), where_, where_));
    }
    Stmt* nest = new (ast_) NullStmt(where_);
    for (size_t at = level + 1; at-- > 0;) {
      Expr* start = binary(BO_Assign, own[variableIn(directive_.counters()[at])],
                           copy(firstValue(*loops[at]), own));
      nest = build_.block(
          {start, loop(copy(loops[at]->getCond(), own), copy(loops[at]->getInc(), own), nest)});
    }
    Expr* last = own[variableIn(directive_.counters()[level])];
    QualType type = last->getType().getUnqualifiedType();
    llvm::append_values(steps, nest, build_.convert(last, type, CK_LValueToRValue));
    assignment->setRHS(new (ast_) StmtExpr(build_.block(steps), type, where_, where_, 0));
  }

  Expr* firstValue(ForStmt& loop) const {
    if (auto* declaration = dyn_cast<DeclStmt>(loop.getInit()))
      return cast<VarDecl>(declaration->getSingleDecl())->getInit();
    Expr* start = cast<Expr>(loop.getInit())->IgnoreImplicit()->IgnoreParens();
    if (auto* assignment = dyn_cast<BinaryOperator>(start)) return assignment->getRHS();
    return refuse(*start);
  }

  // The expression with other variables in it. The parts that have none of them are shared.
  Expr* copy(Expr* code, const Replacements& replacements) const {
    if (Expr* replacement = replacements.lookup(variableIn(code))) return replacement;
    bool changes = false;
    Stmt* root = code;
    forEachSlot(root, [&](Stmt*& part) { changes |= replacements.contains(variableIn(part)); });
    if (!changes) return code;
    auto again = [&](Expr* part) { return copy(part, replacements); };
    if (auto* full = dyn_cast<FullExpr>(code)) return again(full->getSubExpr());
    if (auto* parentheses = dyn_cast<ParenExpr>(code)) return again(parentheses->getSubExpr());
    if (auto* operation = dyn_cast<UnaryOperator>(code))
      return unary(operation->getOpcode(), again(operation->getSubExpr()));
    if (auto* operation = dyn_cast<BinaryOperator>(code))
      return binary(operation->getOpcode(), again(operation->getLHS()), again(operation->getRHS()));
    auto* cast = dyn_cast<CastExpr>(code);
    if (!cast) return refuse(*code);
    Expr* operand = again(cast->getSubExpr());
    if (cast->getCastKind() != CK_LValueToRValue || !cast->getType()->isIntegerType())
      return build_.convert(operand, cast->getType(), cast->getCastKind());
    // The count of points may be narrower than the variable that steps through them.
    Expr* value =
        build_.convert(operand, operand->getType().getUnqualifiedType(), CK_LValueToRValue);
    return build_.convert(value, cast->getType(), CK_IntegralCast);
  }

  Expr* refuse(Expr& code) const {
    if (!compiler_.getDiagnostics().hasErrorOccurred())
      reject(compiler_, code.getExprLoc(),
             "the last values of a non-rectangular nest need loops over plain integers or "
             "pointers; use such indices, or collapse fewer loops");
    return &code;
  }

  // Sema supplies the conversions. Its warnings were given for the original.
  template <typename Build>
  Expr* quietly(Expr* fallback, Build build) const {
    DiagnosticsEngine& diagnostics = compiler_.getDiagnostics();
    bool ignored = diagnostics.getIgnoreAllWarnings();
    diagnostics.setIgnoreAllWarnings(true);
    ExprResult result = build(compiler_.getSema());
    diagnostics.setIgnoreAllWarnings(ignored);
    return result.isUsable() ? result.get() : refuse(*fallback);
  }
  Expr* unary(UnaryOperatorKind kind, Expr* operand) const {
    return quietly(operand,
                   [&](Sema& sema) { return sema.CreateBuiltinUnaryOp(where_, kind, operand); });
  }
  Expr* binary(BinaryOperatorKind kind, Expr* left, Expr* right) const {
    return quietly(left,
                   [&](Sema& sema) { return sema.CreateBuiltinBinOp(where_, kind, left, right); });
  }
  Stmt* loop(Expr* test, Expr* step, Stmt* body) const {
    return new (ast_) ForStmt(ast_, nullptr, test, nullptr, step, body, where_, where_, where_);
  }

  CompilerInstance& compiler_;
  ASTContext& ast_;
  OMPLoopDirective& directive_;
  SourceLocation where_;
  AstBuilder build_;
};

class SlantedNests : public CodeVisitor {
 public:
  explicit SlantedNests(CompilerInstance& compiler) : CodeVisitor(compiler, SystemHeaders::Skip) {}

 private:
  // Clang's visitor does not count `target parallel for` as a loop directive.
  bool VisitOMPExecutableDirective(OMPExecutableDirective* directive) override {
    auto* nest = dyn_cast<OMPLoopDirective>(directive);
    if (!nest) return true;
    bool keeps_values = nest->hasClausesOfKind<OMPLastprivateClause>() ||
                        nest->hasClausesOfKind<OMPLinearClause>() ||
                        isOpenMPSimdDirective(nest->getDirectiveKind()) ||
                        isOpenMPGenericLoopDirective(nest->getDirectiveKind());
    if (keeps_values && llvm::any_of(nest->finals_conditions(), std::identity()) &&
        repaired_.insert(nest).second)
      Nest(compiler_, *nest).repair();
    return true;
  }

  llvm::DenseSet<OMPLoopDirective*> repaired_;
};

}  // namespace

Consumer repairSlantedNests(CompilerInstance& compiler) {
  return std::make_unique<SlantedNests>(compiler);
}

}  // namespace ferry::driver
