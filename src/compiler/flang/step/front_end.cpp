#include "compiler/flang/step/front_end.h"

#include <clang/Basic/DiagnosticIDs.h>
#include <flang/Frontend/CompilerInstance.h>
#include <flang/Frontend/TextDiagnosticBuffer.h>
#include <flang/Lower/Bridge.h>
#include <flang/Optimizer/Support/Utils.h>
#include <flang/Parser/parsing.h>
#include <flang/Tools/CrossToolHelpers.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>
#include <mlir/IR/AsmState.h>
#include <mlir/Pass/PassManager.h>

#include <exception>

#include "compiler/flang/step/back_half.h"
#include "compiler/flang/step/block_variables.h"

namespace ferry::flang {
namespace {

using Fortran::frontend::CodeGenOptions;
using Fortran::frontend::CompilerInstance;

void require(bool succeeded) {
  if (!succeeded) throw FlangFailed();
}

CodeGenOptions forDevice(CodeGenOptions options) {
  // From -O2 on, Flang turns array syntax into loops instead of calls to its runtime.
  if (options.OptimizationLevel < 2) options.OptimizationLevel = 2;
  // The default divides complex numbers in a library call.
  if (options.getComplexRange() == CodeGenOptions::ComplexRangeKind::CX_Full)
    options.setComplexRange(CodeGenOptions::ComplexRangeKind::CX_Improved);
  options.AliasAnalysis = true;
  options.StackArrays = false;
  options.InstrumentFunctions = false;
  options.SplitDwarfFile.clear();
  options.PreferVectorWidth.clear();
  options.Reciprocals.clear();
  options.CodeModel.clear();
  options.PICLevel = 2;
  options.IsPIE = false;
  return options;
}

class Action : public Fortran::frontend::FrontendAction, public FrontEnd {
 public:
  explicit Action(const std::function<void(FrontEnd&)>& compile) : compile_(compile) {}

  std::exception_ptr failure;  // Flang's own frames are not built to be unwound

  Characters prescan() override {
    require(runPrescan());
    Fortran::parser::CharBlock all = getInstance().getParsing().cooked().AsCharBlock();
    return {const_cast<char*>(all.begin()), const_cast<char*>(all.end())};
  }

  Fortran::parser::Program& parse() override {
    require(runParse(/*emitMessages=*/false));
    return *getInstance().getParsing().parseTree();
  }

  void analyse() override {
    require(checkSemantics() && generateRtTypeTables());
    keepBlockVariablesLocal(getInstance().getSemanticsContext().globalScope());
  }

  mlir::ModuleOp lower(mlir::MLIRContext& context, Side side) override {
    CompilerInstance& flang = getInstance();
    Fortran::semantics::SemanticsContext& semantics = flang.getSemanticsContext();
    Fortran::lower::LoweringOptions lowering = invocation().getLoweringOpts();
    Fortran::common::LangOptions language = invocation().getLangOpts();
    lowering.setRegisterMLIRDiagnosticsHandler(false);
    if (side == Side::Device) {
      lowering.setOptimizeTranspose(true).setComplexDivisionToRuntime(false);
      language.OpenMPIsTargetDevice = true;
      language.NoGPULib = true;
      language.OMPTargetTriples.clear();
    }

    loadDialects(context);
    fir::KindMapping kinds(&context, fir::fromDefaultKinds(semantics.defaultKinds()));
    CodeGenOptions code = codeOptions(side);
    auto bridge = Fortran::lower::LoweringBridge::create(
        context, semantics, semantics.defaultKinds(), semantics.intrinsics(),
        semantics.targetCharacteristics(), sources(), invocation().getTargetOpts().triple, kinds,
        lowering, invocation().getFrontendOpts().envDefaults,
        invocation().getFrontendOpts().features, flang.getTargetMachine(),
        invocation().getTargetOpts(), code);
    setOffloadModuleInterfaceAttributes(bridge.getModule(), language);
    setOpenMPVersionAttribute(bridge.getModule(), language.OpenMPVersion);
    Fortran::frontend::parseAndLowerTree(flang, bridge);
    return bridge.getModuleAndRelease();
  }

  std::unique_ptr<llvm::Module> translate(mlir::ModuleOp module, Side side,
                                          llvm::LLVMContext& context) override {
    Fortran::lower::LoweringOptions& lowering = invocation().getLoweringOpts();
    return translateToLlvm(module, codeOptions(side), lowering.getMathOptions(),
                           lowering.getIntegerWrapAround(), getCurrentFile().str(), context);
  }

  Options options() const override {
    using Kind = CodeGenOptions::DoConcurrentMappingKind;
    Kind concurrent = invocation().getCodeGenOpts().getDoConcurrentMapping();
    Options options;
    options.source = getCurrentFile().str();
    options.only_checks =
        invocation().getFrontendOpts().programAction == Fortran::frontend::ParseSyntaxOnly;
    options.warns = !invocation().getDisableWarnings();
    if (concurrent == Kind::DCMK_Host) options.concurrent = Concurrent::OnHost;
    if (concurrent == Kind::DCMK_Device) options.concurrent = Concurrent::OnDevice;
    options.openmp_version = invocation().getLangOpts().OpenMPVersion;
    return options;
  }

  const Fortran::parser::AllCookedSources& sources() const override {
    return getInstance().getAllCookedSources();
  }

 private:
  // In the place of runSemanticChecks, which has real(16) only if the machine that Flang was built
  // for does.
  bool checkSemantics() {
    using Category = Fortran::common::TypeCategory;
    CompilerInstance& flang = getInstance();
    Fortran::semantics::SemanticsContext& context = flang.createNewSemanticsContext();
    if (flang.getTargetMachine().getTargetTriple().isAArch64())
      for (Category category : {Category::Real, Category::Complex})
        context.targetCharacteristics().EnableType(
            category, /*kind=*/16, /*byteSize=*/category == Category::Real ? 16 : 32, /*align=*/16);
    context.set_debugModuleWriter(invocation().getDebugModuleDir());
    context.messages().Annex(std::move(flang.getParsing().messages()));

    auto checks =
        std::make_unique<Fortran::semantics::Semantics>(context, *flang.getParsing().parseTree());
    checks->set_hermeticModuleFileOutput(invocation().getHermeticModuleFileOutput()).Perform();
    flang.setSemantics(std::move(checks));
    if (reportFatalSemanticErrors()) return false;
    flang.getSemantics().EmitMessages(flang.getSemaOutputStream());
    return true;
  }

  void executeAction() override {
    try {
      compile_(*this);
    } catch (...) {
      failure = std::current_exception();
    }
  }

  Fortran::frontend::CompilerInvocation& invocation() const {
    return getInstance().getInvocation();
  }

  CodeGenOptions codeOptions(Side side) const {
    CodeGenOptions options = invocation().getCodeGenOpts();
    // Ferry's messages name source lines even without -g.
    if (options.getDebugInfo() == llvm::codegenoptions::NoDebugInfo)
      options.setDebugInfo(llvm::codegenoptions::LocTrackingOnly);
    return side == Side::Device ? forDevice(options) : options;
  }

  const std::function<void(FrontEnd&)>& compile_;
};

// What follows -mllvm and -mmlir.
void passOnOptions(const Fortran::frontend::FrontendOptions& options) {
  mlir::registerMLIRContextCLOptions();
  mlir::registerPassManagerCLOptions();
  mlir::registerAsmPrinterCLOptions();
  mlir::registerDefaultTimingManagerCLOptions();
  // Without this one, `private` and `firstprivate` on `target` are "not yet implemented".
  std::vector<const char*> words = {"flang", "--enable-delayed-privatization-staging"};
  for (const auto* list : {&options.llvmArgs, &options.mlirArgs})
    for (const std::string& word : *list) words.push_back(word.c_str());
  llvm::cl::ParseCommandLineOptions(words.size(), words.data());
}

}  // namespace

void FrontEnd::run(const std::vector<const char*>& flags,
                   const std::function<void(FrontEnd&)>& compile) {
  llvm::InitializeAllTargets();
  llvm::InitializeAllTargetMCs();
  // Never freed: taking a large program's symbols apart is slow.
  CompilerInstance& flang = *new CompilerInstance;
  clang::DiagnosticOptions plain;
  Fortran::frontend::TextDiagnosticBuffer early_messages;
  clang::DiagnosticsEngine early(clang::DiagnosticIDs::create(), plain, &early_messages,
                                 /*ShouldOwnClient=*/false);
  bool understood =
      Fortran::frontend::CompilerInvocation::createFromArgs(flang.getInvocation(), flags, early);
  flang.createDiagnostics();
  flang.getDiagnostics().setIgnoreAllWarnings(flang.getInvocation().getDisableWarnings());
  early_messages.flushDiagnostics(flang.getDiagnostics());
  require(understood);
  passOnOptions(flang.getFrontendOpts());
  // ferry-fc adds the last of these, where Flang's own modules are.
  std::vector<std::string>& folders = flang.preprocessorOpts().searchDirectoriesFromIntrModPath;
  if (!folders.empty()) {
    flang.getInvocation().getFortranOpts().intrinsicModuleDirectories.push_back(folders.back());
    folders.pop_back();
  }

  Action action(compile);
  bool succeeded = flang.executeAction(action);
  if (action.failure) std::rethrow_exception(action.failure);
  require(succeeded);
}

}  // namespace ferry::flang
