// Clang 22 parses OpenMP 6.0's self maps and then ignores them. This restates them in terms that it
// acts on:
//
//   requires self_maps   also declares unified_shared_memory, and creates the file that the
//                        plug-in's argument names, which tells the driver;
//   map(self, TYPE: x)   becomes map(close, delete: x). No construct that maps can say `delete`,
//                        so clang/self_maps.cpp can find these items in the host's IR.
#include <clang/AST/DeclOpenMP.h>
#include <clang/AST/StmtOpenMP.h>

#include <fstream>

#include "compiler/clang/code_visitor.h"
#include "compiler/clang/repairs.h"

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

class SelfMaps : public CodeVisitor {
 public:
  SelfMaps(CompilerInstance& compiler, std::string marker_file)
      : CodeVisitor(compiler, SystemHeaders::Visit), marker_file_(std::move(marker_file)) {}

 private:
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

  std::string marker_file_;
};

}  // namespace

Consumer restateSelfMaps(CompilerInstance& compiler, std::string marker_file) {
  return std::make_unique<SelfMaps>(compiler, std::move(marker_file));
}

}  // namespace ferry::driver
