// The plug-in that every C and C++ compile loads. Its one argument is restateSelfMaps's file.
#include <clang/Basic/TargetInfo.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Frontend/MultiplexConsumer.h>

#include <vector>

#include "compiler/clang/repairs.h"

namespace ferry::driver {
namespace {

class Plugin : public clang::PluginASTAction {
  Consumer CreateASTConsumer(clang::CompilerInstance& compiler, llvm::StringRef /*file*/) override {
    unsigned version = compiler.getLangOpts().OpenMP;
    allowPaddedVariables(compiler);
    allowLongDouble(compiler);
    std::vector<Consumer> consumers;
    consumers.push_back(editDirectives(compiler));
    consumers.push_back(renamePrivateMembers(compiler));
    consumers.push_back(passClauseVariables(compiler));
    consumers.push_back(refuseLostValues(compiler));
    consumers.push_back(measureLinearPointers(compiler));
    consumers.push_back(declareTaskMembers(compiler));
    consumers.push_back(mapLambdaReferences(compiler));
    consumers.push_back(passGlobalsToTasks(compiler));
    consumers.push_back(repairSlantedNests(compiler));
    consumers.push_back(passAllocators(compiler));
    if (compiler.getTarget().getTriple().isGPU()) {
      consumers.push_back(keepCopiedReferences(compiler));
      consumers.push_back(reduceVariableArraysInPlace(compiler));
    } else if (compiler.getLangOpts().OpenMPIsTargetDevice) {
      consumers.push_back(markTeamVariables());
    }
    if (version >= 51) consumers.push_back(restateDefaultPrivates(compiler));
    if (version >= 51) consumers.push_back(compileDispatch(compiler));
    if (version >= 60) consumers.push_back(restateSelfMaps(compiler, marker_file_));
    consumers.push_back(pairRegionsWithKernels(compiler));
    return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
  }

  bool ParseArgs(const clang::CompilerInstance& /*compiler*/,
                 const std::vector<std::string>& arguments) override {
    if (!arguments.empty()) marker_file_ = arguments.front();
    return true;
  }

  ActionType getActionType() override { return AddBeforeMainAction; }

  std::string marker_file_;
};

const clang::FrontendPluginRegistry::Add<Plugin> registered("ferry",
                                                            "Repairs to OpenMP offloading");

}  // namespace
}  // namespace ferry::driver
