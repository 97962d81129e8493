// What Ferry's Clang plug-in does. Each has a file of its own, to delete once Clang needs it no
// more.
#pragma once

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>

#include <memory>
#include <string>

namespace ferry::driver {

using Consumer = std::unique_ptr<clang::ASTConsumer>;

inline void warn(clang::CompilerInstance& compiler, clang::SourceLocation where,
                 const std::string& message) {
  clang::DiagnosticsEngine& diagnostics = compiler.getDiagnostics();
  diagnostics.Report(where, diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Warning, "%0"))
      << message;
}

inline void reject(clang::CompilerInstance& compiler, clang::SourceLocation where,
                   const std::string& message) {
  clang::DiagnosticsEngine& diagnostics = compiler.getDiagnostics();
  diagnostics.Report(where, diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Error, "%0"))
      << message;
}

void allowPaddedVariables(clang::CompilerInstance& compiler);
void allowLongDouble(clang::CompilerInstance& compiler);
Consumer declareTaskMembers(clang::CompilerInstance& compiler);
Consumer editDirectives(clang::CompilerInstance& compiler);
Consumer keepCopiedReferences(clang::CompilerInstance& compiler);
Consumer mapLambdaReferences(clang::CompilerInstance& compiler);
Consumer markTeamVariables();
Consumer measureLinearPointers(clang::CompilerInstance& compiler);
Consumer passAllocators(clang::CompilerInstance& compiler);
Consumer pairRegionsWithKernels(clang::CompilerInstance& compiler);
Consumer passClauseVariables(clang::CompilerInstance& compiler);
Consumer passGlobalsToTasks(clang::CompilerInstance& compiler);
Consumer reduceVariableArraysInPlace(clang::CompilerInstance& compiler);
Consumer renamePrivateMembers(clang::CompilerInstance& compiler);
Consumer repairSlantedNests(clang::CompilerInstance& compiler);
Consumer compileDispatch(clang::CompilerInstance& compiler);
Consumer refuseLostValues(clang::CompilerInstance& compiler);
Consumer restateDefaultPrivates(clang::CompilerInstance& compiler);
// Creates `marker_file`, unless that is empty, if the source says `requires self_maps`.
Consumer restateSelfMaps(clang::CompilerInstance& compiler, std::string marker_file);

// Whether the item of a `linear` clause is one that measureLinearPointers gives its value.
bool isLinearDistance(const clang::Expr* item);

}  // namespace ferry::driver
