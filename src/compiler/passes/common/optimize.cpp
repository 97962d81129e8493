// These passes take any module, and give it back as LLVM's own passes leave it. Ferry's passes use
// them in between, so that each need only recognise tidy code, and may leave untidy code behind.
#include "compiler/passes/common/optimize.h"

#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>

namespace ferry::passes {
namespace {

template <typename Unit>
void runPipelineOn(Unit& unit, Context& context, std::string_view names) {
  llvm::PipelineTuningOptions tuning;
  tuning.LoopVectorization = tuning.SLPVectorization =
      context.options().opt_level >= 2 && context.options().vectorize;
  // Skips optnone functions, as Clang does, and LLVM's OpenMP pass, which assumes LLVM's runtime.
  llvm::PassInstrumentationCallbacks callbacks;
  callbacks.registerShouldRunOptionalPassCallback([](llvm::StringRef pass, llvm::Any code) {
    const auto* const* function = llvm::any_cast<const llvm::Function*>(&code);
    return !pass.starts_with("OpenMPOpt") && !(function && (*function)->hasOptNone());
  });
  llvm::PassBuilder builder(&context.machine(), tuning, std::nullopt, &callbacks);
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager call_graph;
  llvm::ModuleAnalysisManager modules;
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(call_graph);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, call_graph, modules);

  llvm::PassManager<Unit> manager;
  if (llvm::Error error = builder.parsePassPipeline(manager, names))
    internalError(llvm::toString(std::move(error)));
  manager.run(unit, std::get<llvm::AnalysisManager<Unit>&>(std::tie(functions, modules)));
}

}  // namespace

void runLlvmPasses(llvm::Module& module, Context& context, std::string_view names) {
  runPipelineOn(module, context, names);
}

void runLlvmPasses(llvm::Function& function, Context& context, std::string_view names) {
  runPipelineOn(function, context, names);
}

void runRequiredPasses(llvm::Function& function, Context& context, std::string_view names) {
  llvm::AttributeList attributes = function.getAttributes();
  function.removeFnAttr(llvm::Attribute::OptimizeNone);
  runPipelineOn(function, context, names);
  function.setAttributes(attributes);
}

void simplify(llvm::Module& module, Context& context) {
  runLlvmPasses(module, context, "function(sroa,early-cse,instsimplify,simplifycfg),globaldce");
}

void inferAttributes(llvm::Module& module, Context& context) {
  if (context.options().opt_level != 0) runLlvmPasses(module, context, "cgscc(function-attrs)");
}

void combineInstructions(llvm::Function& function, Context& context) {
  runLlvmPasses(function, context, "instcombine<no-verify-fixpoint>,simplifycfg,early-cse");
}

void optimize(llvm::Module& module, Context& context) {
  runLlvmPasses(module, context,
                fmt::format("default<O{}>,globaldce", context.options().opt_level));
}

}  // namespace ferry::passes
