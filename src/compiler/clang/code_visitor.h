#pragma once

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Frontend/CompilerInstance.h>

#include "compiler/clang/repairs.h"

namespace ferry::driver {

// Visits each declaration just before Clang generates its code. Templates are left alone: their
// instances arrive by themselves, and Clang checks them against the original.
class CodeVisitor : public clang::ASTConsumer, protected clang::DynamicRecursiveASTVisitor {
 public:
  enum class SystemHeaders { Visit, Skip };

  CodeVisitor(clang::CompilerInstance& compiler, SystemHeaders system_headers)
      : compiler_(compiler), system_headers_(system_headers) {}

  bool HandleTopLevelDecl(clang::DeclGroupRef declarations) override {
    if (compiler_.getDiagnostics().hasErrorOccurred()) return true;
    for (clang::Decl* declaration : declarations) TraverseDecl(declaration);
    return true;
  }

 protected:
  bool TraverseDecl(clang::Decl* declaration) override {
    if (!declaration || declaration->isTemplated()) return true;
    if (system_headers_ == SystemHeaders::Skip &&
        compiler_.getSourceManager().isInSystemHeader(declaration->getLocation()))
      return true;
    return clang::DynamicRecursiveASTVisitor::TraverseDecl(declaration);
  }

  bool TraverseLambdaExpr(clang::LambdaExpr* lambda) override {
    return lambda->isGenericLambda() ||
           clang::DynamicRecursiveASTVisitor::TraverseLambdaExpr(lambda);
  }

  void reject(clang::SourceLocation where, const std::string& message) {
    driver::reject(compiler_, where, message);
  }

  clang::CompilerInstance& compiler_;

 private:
  SystemHeaders system_headers_;
};

}  // namespace ferry::driver
