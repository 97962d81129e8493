// Clang 22 pairs a host's target region with its kernel by function, file, line and a count. The
// host counts regions as it generates their code, and a device as they stand in the function, so
// the two disagree and the host launches another region's kernel:
//
//   - if a macro puts several on one line, and the host skips one in a dead branch. A label in each
//     branch makes it generate them all.
//   - if one of those is in a lambda, whose code comes later. That region gets a file of its own.
//   - in a generic lambda, where a device compiles the template and not its instances. Each
//     instance's regions get a file of their own, and a device is shown the instances.
#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>
#include <clang/AST/Mangle.h>

#include <map>

#include "compiler/clang/ast_tools.h"
#include "compiler/clang/code_visitor.h"
#include "compiler/clang/repairs.h"

namespace ferry::driver {
namespace {

using namespace clang;
using Regions = std::vector<OMPExecutableDirective*>;

void findRegions(Stmt* code, Regions& regions) {
  if (!code) return;
  auto* directive = dyn_cast<OMPExecutableDirective>(code);
  if (directive && isOpenMPTargetExecutionDirective(directive->getDirectiveKind()))
    return regions.push_back(directive);
  if (auto* region = dyn_cast<CapturedStmt>(code))
    return findRegions(region->getCapturedStmt(), regions);
  for (Stmt* child : code->children()) findRegions(child, regions);
}

Regions regionsIn(Stmt* code) {
  Regions regions;
  findRegions(code, regions);
  return regions;
}

FunctionDecl* functionAround(Decl& lambda) {
  return dyn_cast_or_null<FunctionDecl>(lambda.getNonClosureContext());
}

class RegionNames : public CodeVisitor {
 public:
  explicit RegionNames(CompilerInstance& compiler)
      : CodeVisitor(compiler, SystemHeaders::Skip), ast_(compiler.getASTContext()) {}

  // A device looks for regions in each function that it is handed, under that function's name.
  void HandleTranslationUnit(ASTContext& /*ast*/) override {
    if (compiler_.getDiagnostics().hasErrorOccurred()) return;
    is_finished_ = true;
    for (FunctionDecl* instance : instances_) {
      SourceLocation where = instance->getLocation();
      FunctionDecl* stand_in = FunctionDecl::Create(
          ast_, ast_.getTranslationUnitDecl(), where, where, &ast_.Idents.get("instance"),
          ast_.getFunctionType(ast_.VoidTy, {}, {}), nullptr, SC_Static);
      stand_in->addAttr(AsmLabelAttr::CreateImplicit(
          ast_, ASTNameGenerator(ast_).getName(functionAround(*instance))));
      stand_in->setBody(instance->getBody());
      compiler_.getASTConsumer().HandleTopLevelDecl(DeclGroupRef(stand_in));
    }
  }

 private:
  bool VisitFunctionDecl(FunctionDecl* function) override {
    if (is_finished_ || !function->doesThisDeclarationHaveABody()) return true;
    Regions regions = regionsIn(function->getBody());
    if (regions.empty()) return true;
    if (isGenericLambdaCallOperatorSpecialization(function)) nameInstance(*function, regions);
    std::map<unsigned, int> on_line;
    for (const OMPExecutableDirective* region : regions) on_line[lineOf(*region)]++;
    if (on_line.size() == regions.size()) return true;
    Stmt* body = function->getBody();
    forEachSlotOfCode(body, [&](Stmt*& slot) { separate(*slot, *function, on_line); });
    return true;
  }

  bool TraverseLambdaExpr(LambdaExpr* lambda) override {
    Regions regions = regionsIn(lambda->getBody());
    if (!regions.empty() && !functionAround(*lambda->getCallOperator()))
      reject(regions[0]->getBeginLoc(),
             "Clang cannot compile a target region in a lambda that is outside any function; make "
             "the lambda a function");
    if (!regions.empty() && lambda->isGenericLambda() &&
        compiler_.getLangOpts().OpenMPIsTargetDevice)
      lambda->getStoredStmts()[lambda->capture_size()] =
          AstBuilder(ast_, lambda->getBeginLoc()).block({});
    return CodeVisitor::TraverseLambdaExpr(lambda);
  }

  void nameInstance(FunctionDecl& instance, const Regions& regions) {
    if (!functionAround(instance)) return;
    if (compiler_.getLangOpts().OpenMPIsTargetDevice) instances_.push_back(&instance);
    bool is_first = instances_of_[functionAround(instance)]++ == 0;
    if (!is_first) moveToOwnFile(regions);
  }

  void separate(Stmt& code, FunctionDecl& function, const std::map<unsigned, int>& on_line) {
    auto sharing = [&](Stmt* part) {
      Regions regions = regionsIn(part);
      std::erase_if(regions, [&](auto* region) {
        auto found = on_line.find(lineOf(*region));
        return found == on_line.end() || found->second == 1;
      });
      return regions;
    };
    auto labelled = [&](Stmt* branch) -> Stmt* {
      if (sharing(branch).empty()) return branch;
      LabelDecl* label = LabelDecl::Create(ast_, &function, {}, &ast_.Idents.get("region"));
      label->setStmt(new (ast_) LabelStmt({}, label, branch));
      return label->getStmt();
    };
    if (auto* choice = dyn_cast<IfStmt>(&code); choice && !choice->isConstexpr()) {
      choice->setThen(labelled(choice->getThen()));
      if (choice->getElse()) choice->setElse(labelled(choice->getElse()));
    }
    if (auto* choice = dyn_cast<SwitchStmt>(&code)) choice->setBody(labelled(choice->getBody()));
    if (auto* lambda = dyn_cast<LambdaExpr>(&code); lambda && !lambda->isGenericLambda())
      moveToOwnFile(sharing(lambda->getBody()));
  }

  // The file's name is the real one with spaces after it, and the line stays.
  void moveToOwnFile(const Regions& regions) {
    SourceManager& sources = compiler_.getSourceManager();
    for (OMPExecutableDirective* region : regions) {
      PresumedLoc place = sources.getPresumedLoc(region->getBeginLoc());
      std::string name = StringRef(place.getFilename()).rtrim().str();
      name.append(++files_[{name, place.getLine()}], ' ');
      FileID file = sources.createFileID(
          llvm::MemoryBuffer::getMemBufferCopy(std::string(place.getLine(), '\n'), name));
      region->setLocStart(sources.getLocForStartOfFile(file).getLocWithOffset(place.getLine() - 1));
    }
  }

  unsigned lineOf(const Stmt& region) const {
    return compiler_.getSourceManager().getPresumedLineNumber(region.getBeginLoc());
  }

  ASTContext& ast_;
  std::vector<FunctionDecl*> instances_;
  std::map<const FunctionDecl*, int> instances_of_;  // by the function around them
  std::map<std::pair<std::string, unsigned>, int> files_;
  bool is_finished_ = false;
};

}  // namespace

Consumer pairRegionsWithKernels(CompilerInstance& compiler) {
  return std::make_unique<RegionNames>(compiler);
}

}  // namespace ferry::driver
