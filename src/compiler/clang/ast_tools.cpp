#include "compiler/clang/ast_tools.h"

#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>

namespace ferry::driver {

using namespace clang;

void forEachSlot(Stmt*& slot, SlotVisitor visit) {
  if (!slot) return;
  auto* lambda = dyn_cast<LambdaExpr>(slot);
  for (Stmt*& child : slot->children())
    if (!lambda || child != lambda->getBody()) forEachSlot(child, visit);
  visit(slot);
}

void forEachSlotOfCode(Stmt*& slot, SlotVisitor visit) {
  if (!slot) return;
  if (auto* region = dyn_cast<CapturedStmt>(slot)) {
    forEachSlotOfCode(statementOf(*region), visit);
    region->getCapturedDecl()->setBody(statementOf(*region));
  } else if (auto* lambda = dyn_cast<LambdaExpr>(slot)) {
    std::vector<FunctionDecl*> versions = {lambda->getCallOperator()};
    if (FunctionTemplateDecl* generic = lambda->getDependentCallOperator())
      versions.assign(generic->spec_begin(), generic->spec_end());
    for (FunctionDecl* version : versions) {
      Stmt* body = version->getBody();
      forEachSlotOfCode(body, visit);
    }
  } else {
    for (Stmt*& child : slot->children()) forEachSlotOfCode(child, visit);
  }
  visit(slot);
}

Stmt*& statementOf(CapturedStmt& region) { return region.getStoredStmts()[region.capture_size()]; }

CapturedStmt* withCapture(CapturedStmt& region, VarDecl& variable, NewCapture how) {
  ASTContext& ast = variable.getASTContext();
  SourceLocation where = region.getBeginLoc();
  QualType type = variable.getType().getNonReferenceType();
  auto* record = const_cast<RecordDecl*>(region.getCapturedRecordDecl());
  FieldDecl* field = FieldDecl::Create(ast, record, where, where, nullptr,
                                       how.by_value ? type : ast.getLValueReferenceType(type),
                                       nullptr, nullptr, false, ICIS_NoInit);
  field->setImplicit();
  field->setAccess(AS_public);
  record->addHiddenDecl(field);

  std::vector<CapturedStmt::Capture> captures(region.capture_begin(), region.capture_end());
  captures.emplace_back(where, how.by_value ? CapturedStmt::VCK_ByCopy : CapturedStmt::VCK_ByRef,
                        &variable);
  AstBuilder build(ast, where);
  Expr* name = build.name(&variable, how.from_region);
  std::vector<Expr*> values(region.capture_init_begin(), region.capture_init_end());
  values.push_back(how.by_value ? build.convert(name, type, CK_LValueToRValue) : name);
  return CapturedStmt::Create(ast, statementOf(region), region.getCapturedRegionKind(), captures,
                              values, region.getCapturedDecl(), record);
}

CapturedStmt& kernelOf(const OMPExecutableDirective& target) {
  return const_cast<CapturedStmt&>(*target.getCapturedStmt(llvm::omp::OMPD_target));
}

void passByReference(VarDecl& variable, CapturedStmt& region) {
  for (auto [capture, value, field] : llvm::zip(region.captures(), region.capture_inits(),
                                                region.getCapturedRecordDecl()->fields())) {
    if (!capture.capturesVariableByCopy() || capture.getCapturedVar() != &variable) continue;
    capture = {capture.getLocation(), CapturedStmt::VCK_ByRef, &variable};
    value = value->IgnoreImpCasts();
    field->setType(variable.getASTContext().getLValueReferenceType(field->getType()));
  }
  auto* inner = dyn_cast<CapturedStmt>(statementOf(region));
  if (!inner) return;
  if (!inner->capturesVariable(&variable)) {
    inner = withCapture(*inner, variable, {.from_region = true});
    region.getCapturedDecl()->setBody(statementOf(region) = inner);
  }
  passByReference(variable, *inner);
}

const VarDecl* variableIn(const Stmt* expression) {
  const auto* name = dyn_cast_or_null<DeclRefExpr>(expression);
  return name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
}

const Expr* arrayOf(const Expr* item) {
  item = item->IgnoreParenImpCasts();
  if (const auto* section = dyn_cast<ArraySectionExpr>(item)) return arrayOf(section->getBase());
  if (const auto* element = dyn_cast<ArraySubscriptExpr>(item)) return arrayOf(element->getBase());
  return item;
}

Expr* AstBuilder::number(uint64_t value, QualType type) const {
  return IntegerLiteral::Create(ast_, llvm::APInt(ast_.getIntWidth(type), value), type, where_);
}

DeclRefExpr* AstBuilder::name(ValueDecl* declaration, bool is_captured) const {
  return DeclRefExpr::Create(ast_, {}, {}, declaration, is_captured, where_,
                             declaration->getType().getNonReferenceType(), VK_LValue);
}

Expr* AstBuilder::convert(Expr* value, QualType type, CastKind kind) const {
  return ImplicitCastExpr::Create(ast_, type, kind, value, nullptr, VK_PRValue, {});
}

Expr* AstBuilder::call(FunctionDecl* function, ArrayRef<Expr*> arguments, QualType type,
                       ExprValueKind kind) const {
  Expr* callee =
      convert(name(function), ast_.getPointerType(function->getType()), CK_FunctionToPointerDecay);
  return CallExpr::Create(ast_, callee, arguments, type, kind, where_, {});
}

Expr* AstBuilder::callSymbol(StringRef symbol, QualType result, ArrayRef<Expr*> arguments) const {
  std::vector<QualType> types;
  for (Expr* argument : arguments) types.push_back(argument->getType());
  FunctionDecl* function = FunctionDecl::Create(
      ast_, ast_.getTranslationUnitDecl(), where_, where_, &ast_.Idents.get(symbol),
      ast_.getFunctionType(result, types, {}), nullptr, SC_Extern);
  std::vector<ParmVarDecl*> parameters;
  parameters.reserve(types.size());
  for (QualType type : types)
    parameters.push_back(ParmVarDecl::Create(ast_, function, where_, where_, nullptr, type, nullptr,
                                             SC_None, nullptr));
  function->setParams(parameters);
  function->addAttr(AsmLabelAttr::CreateImplicit(ast_, symbol));
  return call(function, arguments, result, VK_PRValue);
}

CompoundStmt* AstBuilder::block(ArrayRef<Stmt*> statements) const {
  return CompoundStmt::Create(ast_, statements, {}, where_, where_);
}

}  // namespace ferry::driver
