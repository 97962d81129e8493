// A Clang plug-in for OpenMP 6.0's self maps, which Clang 22 parses and then ignores. It sees each
// declaration just before code generation does, and restates them in terms that Clang acts on:
//
//   requires self_maps   also declares unified_shared_memory, and creates the file that the
//                        plug-in's argument names, which tells the driver;
//   map(self, TYPE: x)   becomes map(close, delete: x). No construct that maps can say `delete`,
//                        so clang/self_maps.cpp can find these items in the host's IR.
#include <clang/AST/ASTConsumer.h>
#include <clang/AST/DeclOpenMP.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/StmtOpenMP.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>

#include <fstream>

namespace ferry::driver {
namespace {

using namespace clang;

bool hasModifier(const OMPMapClause& clause, OpenMPMapModifierKind kind) {
  return llvm::is_contained(clause.getMapTypeModifiers(), kind);
}

void replaceModifier(OMPMapClause& clause, OpenMPMapModifierKind from, OpenMPMapModifierKind to) {
  for (OpenMPMapModifierKind& modifier : clause.MapTypeModifiers)
    if (modifier == from) modifier = to;
}

class SelfMaps : public ASTConsumer, DynamicRecursiveASTVisitor {
 public:
  SelfMaps(CompilerInstance& compiler, std::string marker_file)
      : compiler_(compiler), marker_file_(std::move(marker_file)) {}

  bool HandleTopLevelDecl(DeclGroupRef declarations) override {
    if (compiler_.getLangOpts().OpenMP < 60) return true;
    for (Decl* declaration : declarations) TraverseDecl(declaration);
    return true;
  }

 private:
  // Instances of a template arrive by themselves, and Clang checks them against the original.
  bool TraverseDecl(Decl* declaration) override {
    if (!declaration || declaration->isTemplated()) return true;
    return DynamicRecursiveASTVisitor::TraverseDecl(declaration);
  }

  bool TraverseLambdaExpr(LambdaExpr* lambda) override {
    return lambda->isGenericLambda() || DynamicRecursiveASTVisitor::TraverseLambdaExpr(lambda);
  }

  bool VisitOMPRequiresDecl(OMPRequiresDecl* requirement) override {
    if (llvm::none_of(requirement->clauselists(), llvm::IsaPred<OMPSelfMapsClause>)) return true;
    ASTContext& context = compiler_.getASTContext();
    SourceLocation where = requirement->getLocation();
    OMPClause* shared = new (context) OMPUnifiedSharedMemoryClause(where, where);
    compiler_.getASTConsumer().HandleTopLevelDecl(DeclGroupRef(
        OMPRequiresDecl::Create(context, context.getTranslationUnitDecl(), where, shared)));
    if (!marker_file_.empty() && !std::ofstream(marker_file_))
      reject(where, "cannot write a temporary file; set TMPDIR to a writable folder");
    return true;
  }

  bool VisitOMPDeclareMapperDecl(OMPDeclareMapperDecl* mapper) override {
    for (const OMPClause* clause : mapper->clauselists())
      if (hasModifier(*cast<OMPMapClause>(clause), OMPC_MAP_MODIFIER_self))
        reject(clause->getBeginLoc(),
               "'self' is not supported in a mapper; put it on the construct's own map clause, or "
               "use 'requires self_maps'");
    return true;
  }

  bool VisitOMPExecutableDirective(OMPExecutableDirective* directive) override {
    for (OMPClause* clause : directive->clauses()) {
      auto* map = dyn_cast<OMPMapClause>(clause);
      if (!map) continue;
      if (isa<OMPTargetExitDataDirective>(directive)) {
        // Neither modifier means anything where nothing is mapped.
        replaceModifier(*map, OMPC_MAP_MODIFIER_close, OMPC_MAP_MODIFIER_unknown);
      } else if (hasModifier(*map, OMPC_MAP_MODIFIER_self)) {
        replaceModifier(*map, OMPC_MAP_MODIFIER_self, OMPC_MAP_MODIFIER_close);
        map->setMapType(OMPC_MAP_delete);
      }
    }
    return true;
  }

  void reject(SourceLocation where, llvm::StringRef message) {
    DiagnosticsEngine& diagnostics = compiler_.getDiagnostics();
    diagnostics.Report(where, diagnostics.getCustomDiagID(DiagnosticsEngine::Error, "%0"))
        << message;
  }

  CompilerInstance& compiler_;
  std::string marker_file_;
};

class SelfMapsAction : public PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler,
                                                 llvm::StringRef /*file*/) override {
    return std::make_unique<SelfMaps>(compiler, marker_file_);
  }

  bool ParseArgs(const CompilerInstance& /*compiler*/,
                 const std::vector<std::string>& arguments) override {
    if (!arguments.empty()) marker_file_ = arguments.front();
    return true;
  }

  ActionType getActionType() override { return AddBeforeMainAction; }

  std::string marker_file_;
};

const FrontendPluginRegistry::Add<SelfMapsAction> registered("ferry", "OpenMP 6.0 self maps");

}  // namespace
}  // namespace ferry::driver
