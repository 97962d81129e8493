#include "compiler/flang/step/back_half.h"

#include <flang/Optimizer/Dialect/Support/FIRContext.h>
#include <flang/Optimizer/Passes/CommandLineOpts.h>
#include <flang/Optimizer/Passes/Pipelines.h>
#include <flang/Optimizer/Support/DataLayout.h>
#include <flang/Optimizer/Support/InitFIR.h>
#include <llvm/IR/Module.h>
#include <mlir/Target/LLVMIR/Export.h>

namespace ferry::flang {
namespace {

llvm::OptimizationLevel levelOf(const Fortran::frontend::CodeGenOptions& options) {
  using Level = llvm::OptimizationLevel;
  const Level levels[] = {Level::O0, Level::O1, Level::O2, Level::O3};
  return levels[options.OptimizationLevel];
}

void setModuleFlags(llvm::Module& module, const Fortran::frontend::CodeGenOptions& options) {
  if (options.PICLevel > 0) module.setPICLevel(llvm::PICLevel::Level(options.PICLevel));
  if (options.PICLevel > 0 && options.IsPIE)
    module.setPIELevel(llvm::PIELevel::Level(options.PICLevel));
  if (auto model = Fortran::frontend::getCodeModel(options.CodeModel)) {
    module.setCodeModel(*model);
    if (*model == llvm::CodeModel::Medium || *model == llvm::CodeModel::Large)
      module.setLargeDataThreshold(options.LargeDataThreshold);
  }
}

// Flang describes variables even when only lines are wanted. And it takes an associate name in a
// region for one more description of the kernel's parameter, which LLVM refuses.
void dropNeedlessVariables(mlir::ModuleOp module, bool wanted) {
  llvm::DenseSet<mlir::Value> described;
  module.walk([&](mlir::LLVM::DbgDeclareOp declaration) {
    if (!wanted || (declaration->getParentOfType<mlir::omp::TargetOp>() &&
                    !described.insert(declaration.getAddr()).second))
      declaration.erase();
  });
}

}  // namespace

void loadDialects(mlir::MLIRContext& context) {
  fir::support::loadDialects(context);
  fir::support::registerLLVMTranslation(context);
  mlir::DialectRegistry registry;
  fir::support::registerDialects(registry);
  fir::support::addFIRExtensions(registry);
  context.appendDialectRegistry(registry);
}

std::unique_ptr<llvm::Module> translateToLlvm(mlir::ModuleOp module,
                                              const Fortran::frontend::CodeGenOptions& options,
                                              const Fortran::common::MathOptionsBase& math,
                                              bool wraps_integers, const std::string& source,
                                              llvm::LLVMContext& context) {
  llvm::Triple triple = fir::getTargetTriple(module);
  llvm::DataLayout layout(triple.computeDataLayout());
  fir::support::setMLIRDataLayout(module, layout);
  disableTargetRewrite = triple.isGPU();  // see llvm/complex_calls.h

  MLIRToLLVMPassPipelineConfig config(levelOf(options), options, math);
  config.EnableOpenMP = true;
  config.NSWOnLoopVarInc = !wraps_integers;
  config.ComplexRange = options.getComplexRange();
  fir::registerDefaultInlinerPass(config);

  mlir::PassManager passes(module->getName(), mlir::OpPassManager::Nesting::Implicit);
  // Checking after each of some sixty passes would take longer than they do.
  passes.enableVerifier(false);
  fir::createMLIRToLLVMPassPipeline(passes, config, source);
  (void)mlir::applyPassManagerCLOptions(passes);
  mlir::applyDefaultTimingPassManagerCLOptions(passes);
  if (mlir::failed(passes.run(module))) throw FlangFailed();
  dropNeedlessVariables(module, options.getDebugInfo() > llvm::codegenoptions::DebugLineTablesOnly);

  std::unique_ptr<llvm::Module> result = mlir::translateModuleToLLVMIR(module, context, source);
  if (!result) throw FlangFailed();
  result->setTargetTriple(triple);
  result->setDataLayout(layout);
  setModuleFlags(*result, options);
  return result;
}

}  // namespace ferry::flang
