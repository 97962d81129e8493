// The list of passes on HLFIR. FERRY_TIME_PASSES=1 times each, and FERRY_DUMP_IR=DIR writes the
// IR after each.
#include "compiler/flang/fir/lowered_source.h"

#include <flang/Optimizer/OpenMP/Passes.h>
#include <llvm/IR/Module.h>
#include <mlir/IR/Verifier.h>
#include <mlir/Pass/PassManager.h>

#include <chrono>
#include <cstdlib>
#include <span>

#include "abi/arch.h"
#include "compiler/flang/fir/ir.h"
#include "compiler/flang/fir/maps/declared_variables.h"
#include "compiler/flang/fir/missing_clauses.h"
#include "compiler/flang/fir/passes.h"

namespace ferry::flang {
namespace {

struct Step {
  const char* name;
  std::function<void(Unit&)> run;
  std::optional<Side> only = std::nullopt;
};

void runFlangs(Unit& unit, std::unique_ptr<mlir::Pass> pass) {
  mlir::PassManager manager(unit.module->getName(), mlir::OpPassManager::Nesting::Implicit);
  manager.enableVerifier(false);
  manager.addPass(std::move(pass));
  if (mlir::failed(manager.run(unit.module))) throw FlangFailed();
  unit.symbols = mlir::SymbolTable(unit.module);
}

std::function<void(Unit&)> flangs(std::unique_ptr<mlir::Pass> (*create)()) {
  return [=](Unit& unit) { runFlangs(unit, create()); };
}

std::vector<Step> stepsFor(FrontEnd::Concurrent concurrent, bool is_checked) {
  auto offloadConcurrent = [=](Unit& unit) {
    if (concurrent == FrontEnd::Concurrent::Serial) return;
    assignInitialisedLocals(unit);
    copyConcurrentTemporaries(unit);
    runFlangs(unit, flangomp::createDoConcurrentConversionPass(concurrent ==
                                                               FrontEnd::Concurrent::OnDevice));
  };
  // Those are the only maps that lowerMaps leaves in Flang's form.
  auto finishMappers = [](Unit& unit) {
    if (!unit.module.getOps<omp::DeclareMapperOp>().empty())
      runFlangs(unit, flangomp::createMapInfoFinalizationPass());
  };
  return {
      {"lower-atomic-comparisons", lowerAtomicComparisons},
      {"lower-task-reductions", lowerTaskReductions},
      {"align-allocations", alignAllocations},
      {"drop-unused-host-variables", dropUnusedHostVariables},
      {"copy-default-privates", copyDefaultPrivates},
      {"rebase-shifted-arrays", rebaseShiftedArrays},
      {"name-concurrent-reductions", nameConcurrentReductions},
      {"flang-do-concurrent", offloadConcurrent},
      {"map-concurrent-scalars", mapConcurrentScalars},
      {"flang-generic-loops", flangs(flangomp::createGenericLoopConversionPass)},
      {"hoist-teams-operands", hoistTeamsOperands},
      {"find-sequential-code", findSequentialCode, Side::Device},
      {"copy-last-values", copyLastValues},
      {"lower-linear-variables", lowerLinearVariables},
      {"flang-automap", flangs(flangomp::createAutomapToTargetDataPass), Side::Host},
      // These decide what the host and a kernel must agree on, so both sides get them.
      {"settle-region-variables", settleRegionVariables},
      {"settle-region-privates", settleRegionPrivates},
      {"warn-of-lost-reductions", warnOfLostReductions, Side::Host},
      {"lower-workdistribute", lowerWorkdistribute},
      {"pass-array-counts", passArrayCounts},
      {"widen-collapsed-loops", widenCollapsedLoops},
      // The host's maps become the runtime's list items.
      {"lower-device-addresses", lowerDeviceAddresses, Side::Host},
      {"lower-data-dependences", lowerDataDependences, Side::Host},
      {"lower-maps", lowerMaps, Side::Host},
      {"flang-finish-mappers", finishMappers, Side::Host},
      {"name-maps", nameMaps, Side::Host},
      {"flang-mark-declare-target", flangs(flangomp::createMarkDeclareTargetPass)},
      {"mark-implied-procedures", markImpliedProcedures, Side::Device},
      {"copy-loop-temporaries", [=](Unit& unit) { copyLoopTemporaries(unit, is_checked); }},
      {"mark-schedules", markSchedules},
      {"keep-bounds-in-kernels", keepBoundsInKernels, Side::Host},
      // Device code gets leaner, and then loses the host's code around it.
      {"simplify-mapped-assignments", simplifyMappedAssignments, Side::Device},
      {"simplify-private-arrays", simplifyPrivateArrays, Side::Device},
      {"avoid-array-temporaries", avoidArrayTemporaries, Side::Device},
      {"drop-unread-simd-indices", dropUnreadSimdIndices, Side::Device},
      {"keep-device-code", keepDeviceCode, Side::Device},
      {"use-own-type-descriptions", useOwnTypeDescriptions, Side::Device},
      {"compute-dependences-in-regions", computeDependencesInRegions},
      {"tell-kernels-apart", tellKernelsApart},
  };
}

// Lowering the source once for all devices saves time, gives every device the host's kinds and
// macros, without which `use ieee_arithmetic` fails, and avoids the check by which Flang refuses to
// reduce an array of unknown size on a GPU.
void retarget(Unit& unit) {
  const abi::Arch any_gpu = abi::parseArch("sm_90");
  fir::setTargetTriple(unit.module, any_gpu.triple());
  fir::setTargetCPU(unit.module, any_gpu.processor);
  unit.module->removeAttr("fir.target_features");
  unit.module->removeAttr("fir.tune_cpu");
  cast<omp::OffloadModuleInterface>(*unit.module).setIsGPU(true);
}

void verify(Unit& unit, const char* step) {
  if (mlir::failed(mlir::verify(unit.module)))
    internalError(fmt::format("Flang's IR is invalid after {}", step));
}

void dump(Unit& unit, const char* step, const char* folder) {
  static int count = 0;
  std::filesystem::create_directories(folder);
  std::error_code ignored;
  llvm::raw_fd_ostream file(fmt::format("{}/fortran.{:02}.{}.{}.mlir", folder, count++,
                                        unit.onHost() ? "host" : "device", step),
                            ignored);
  unit.module.print(file);
}

void run(std::span<const Step> steps, Unit& unit) {
  for (const Step& step : steps) {
    if (step.only && step.only != unit.side) continue;
    auto start = std::chrono::steady_clock::now();
    step.run(unit);
    std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    if (std::getenv("FERRY_TIME_PASSES"))
      fmt::print(stderr, "fortran: {:8.1f} ms  {}\n", time.count(), step.name);
    if (const char* folder = std::getenv("FERRY_DUMP_IR")) dump(unit, step.name, folder);
  }
  verify(unit, "Ferry's passes");
}

// The host's lowering has given the warnings already.
mlir::MLIRContext& newContext(bool warns) {
  auto& context = *new mlir::MLIRContext(mlir::MLIRContext::Threading::DISABLED);
  context.printOpOnDiagnostic(false);
  context.getDiagEngine().registerHandler([=](mlir::Diagnostic& message) {
    bool is_error = message.getSeverity() == mlir::DiagnosticSeverity::Error;
    auto place = message.getLocation()->findInstanceOf<mlir::FileLineColLoc>();
    SourceLocation where;
    if (place) where = {place.getFilename().str(), place.getLine(), place.getColumn()};
    if (is_error || warns) printDiagnostic(is_error ? "error" : "warning", where, message.str());
  });
  return context;
}

}  // namespace

LoweredSource::LoweredSource(FrontEnd& flang, Facts& facts, Side side, bool is_checked,
                             std::span<const std::filesystem::path> module_folders,
                             const std::filesystem::path& host_bitcode)
    : flang_(flang), facts_(facts), side_(side) {
  FrontEnd::Options options = flang.options();
  bool warns = options.warns && side == Side::Host;
  mlir::ModuleOp module = flang.lower(newContext(warns), side);
  module_ = module;
  // Or the runtime would be told that every directive is in a file called "FIRModule".
  module.setName(options.source);
  auto offload = cast<omp::OffloadModuleInterface>(module_);
  if (side == Side::Device) offload.setHostIRFilePath(host_bitcode.string());
  // Flang ignores self_maps, and a `requires` in a file that has only a module.
  if (facts.requires_unified_memory)
    offload.setRequires(offload.getRequires() | omp::ClauseRequires::unified_shared_memory);

  Unit unit{module, side, facts, warns};
  if (const char* folder = std::getenv("FERRY_DUMP_IR")) dump(unit, "input", folder);
  findDeclaredVariables(unit, module_folders);
  run(stepsFor(options.concurrent, is_checked), unit);
}

bool LoweredSource::hasTargetRegion() const { return !nested<omp::TargetOp>(module_).empty(); }

std::unique_ptr<llvm::Module> LoweredSource::translate(llvm::LLVMContext& context, bool for_gpu) {
  auto module = cast<mlir::ModuleOp>(side_ == Side::Host ? module_ : module_->clone());
  if (for_gpu) {
    Unit unit{module, side_, facts_, flang_.options().warns};
    const Step steps[] = {{"retarget", retarget},
                          {"lower-array-reductions", lowerArrayReductions},
                          {"start-sequential-kernels", startSequentialKernels},
                          {"keep-indices-narrow", keepIndicesNarrow},
                          {"mark-fixed-descriptors", markFixedDescriptors}};
    run(steps, unit);
  }
  return flang_.translate(module, side_, context);
}

}  // namespace ferry::flang
