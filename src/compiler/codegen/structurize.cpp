// LLVM 22.1.8's StructurizeCFG hoists an instruction that costs nothing out of an `else` block, and
// may then drop the phi that merged it, so that one path gets the other's value. The pass runs in
// the middle of the code generator, after others that can create the pattern. So it is run here
// with a cost model in which nothing is free, and then hoists nothing.
#include "compiler/codegen/structurize.h"

#include <llvm/Analysis/DominanceFrontier.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/RegionInfo.h>
#include <llvm/Analysis/TargetTransformInfoImpl.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Pass.h>
#include <llvm/PassInfo.h>
#include <llvm/Transforms/Scalar/StructurizeCFG.h>

namespace ferry::codegen {
namespace {

class NothingIsFree : public llvm::TargetTransformInfoImplBase {
 public:
  explicit NothingIsFree(const llvm::DataLayout& layout) : TargetTransformInfoImplBase(layout) {}

  llvm::InstructionCost getInstructionCost(
      const llvm::User* /*instruction*/, llvm::ArrayRef<const llvm::Value*> /*operands*/,
      llvm::TargetTransformInfo::TargetCostKind /*kind*/) const override {
    return llvm::TargetTransformInfo::TCC_Basic;
  }
};

class Structurize : public llvm::FunctionPass {
 public:
  Structurize() : FunctionPass(id) {}

  llvm::StringRef getPassName() const override { return "Structurize without hoisting"; }
  bool runOnFunction(llvm::Function& function) override {
    structurize(function);
    return true;
  }

 private:
  static inline char id = 0;
};

}  // namespace

void structurize(llvm::Function& function) {
  llvm::FunctionAnalysisManager analyses;
  analyses.registerPass([] { return llvm::PassInstrumentationAnalysis(); });
  analyses.registerPass([] { return llvm::DominatorTreeAnalysis(); });
  analyses.registerPass([] { return llvm::PostDominatorTreeAnalysis(); });
  analyses.registerPass([] { return llvm::DominanceFrontierAnalysis(); });
  analyses.registerPass([] { return llvm::RegionInfoAnalysis(); });
  analyses.registerPass([] {
    return llvm::TargetIRAnalysis([](const llvm::Function& code) {
      return llvm::TargetTransformInfo(std::make_unique<NothingIsFree>(code.getDataLayout()));
    });
  });
  llvm::StructurizeCFGPass().run(function, analyses);
}

bool CodegenPasses::replaces(const llvm::Pass& pass) {
  const llvm::PassInfo* info = llvm::Pass::lookupPassInfo(pass.getPassID());
  return info && info->getPassArgument() == "structurizecfg";
}

void CodegenPasses::add(llvm::Pass* pass) {
  if (!replaces(*pass)) return PassManager::add(pass);
  delete pass;
  PassManager::add(new Structurize);
}

}  // namespace ferry::codegen
