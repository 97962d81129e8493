// For a GPU, Clang puts a static variable of omp_pteam_mem_alloc in each team's shared memory. For
// cpu it makes an ordinary variable, which all teams would share. This puts it in a section by
// which the device link knows it.
#include <clang/AST/ASTContext.h>
#include <clang/AST/ASTMutationListener.h>
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>

#include "abi/kernel_language.h"
#include "compiler/clang/repairs.h"

namespace ferry::driver {
namespace {

using namespace clang;

bool hasValue(const VarDecl& variable) {
  const auto* construction = dyn_cast_or_null<CXXConstructExpr>(variable.getInit());
  if (!construction) return variable.hasInit();
  return construction->getNumArgs() != 0 || !construction->getConstructor()->isTrivial();
}

class TeamVariables : public ASTConsumer, ASTMutationListener {
 public:
  ASTMutationListener* GetASTMutationListener() override { return this; }

 private:
  void DeclarationMarkedOpenMPAllocate(const Decl* declaration, const Attr* how) override {
    auto* variable = dyn_cast<VarDecl>(const_cast<Decl*>(declaration));
    if (!variable || !variable->hasGlobalStorage() || hasValue(*variable) ||
        cast<OMPAllocateDeclAttr>(how)->getAllocatorType() != OMPAllocateDeclAttr::OMPPTeamMemAlloc)
      return;
    ASTContext& context = variable->getASTContext();
    // Clang takes a section that it has not heard of to be read-only.
    context.SectionInfos.try_emplace(abi::kTeamSection, nullptr, SourceLocation(),
                                     ASTContext::PSF_Read | ASTContext::PSF_Write);
    variable->addAttr(SectionAttr::CreateImplicit(context, abi::kTeamSection));
  }
};

}  // namespace

Consumer markTeamVariables() { return std::make_unique<TeamVariables>(); }

}  // namespace ferry::driver
