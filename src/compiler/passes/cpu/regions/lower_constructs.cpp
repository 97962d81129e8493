// Takes Clang's regions and the reductions of both front ends, and gives them the form of
// constructs.h, in which a region's clauses and a reduction's copies are operands of one call.
// Runtime calls that need no runtime are removed or defined here, so that they hide no loop from
// later passes.
#include "compiler/passes/cpu/regions/lower_constructs.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Local.h>

#include "abi/device_environment.h"
#include "abi/device_services.h"
#include "compiler/passes/common/offload_info.h"
#include "compiler/passes/cpu/regions/constructs.h"
#include "compiler/passes/openmp/regions.h"
#include "compiler/passes/openmp/synchronization.h"

namespace ferry::passes::cpu {
namespace {

using openmp::Clauses;

// A clause is a call some way before the fork, possibly in another block. It becomes a store to a
// local, which the fork reads and clears, and which soon folds away.
class PendingClauses {
 public:
  explicit PendingClauses(llvm::Module& module) {
    for (Clauses clauses : Clauses::in(module))
      for (Clauses::Kind kind : {Clauses::kThreads, Clauses::kTeams, Clauses::kThreadLimit})
        if (llvm::Value* value = clauses.value(kind)) keep(clauses.call(), kind, value);
  }

  llvm::Value* take(llvm::IRBuilder<>& builder, Clauses::Kind kind) {
    llvm::AllocaInst* local = locals_.lookup({builder.GetInsertBlock()->getParent(), kind});
    if (!local) return builder.getInt32(0);
    llvm::Value* value = builder.CreateLoad(builder.getInt32Ty(), local);
    builder.CreateStore(builder.getInt32(0), local);
    return value;
  }

 private:
  void keep(llvm::CallInst& push, Clauses::Kind kind, llvm::Value* value) {
    llvm::IRBuilder<> builder(&push);
    llvm::AllocaInst*& local = locals_[{push.getFunction(), kind}];
    if (!local) {
      local = createLocal(*push.getFunction(), builder.getInt32Ty(), "clause");
      llvm::IRBuilder<>(local->getNextNode()).CreateStore(builder.getInt32(0), local);
    }
    builder.CreateStore(value, local);
  }

  llvm::DenseMap<std::pair<llvm::Function*, unsigned>, llvm::AllocaInst*> locals_;
};

void lowerFork(const auto& construct, Level level, PendingClauses& clauses) {
  llvm::IRBuilder<> builder(&construct.call());
  bool teams = level == Level::Teams;
  llvm::Value* count = clauses.take(builder, teams ? Clauses::kTeams : Clauses::kThreads);
  llvm::Value* limit = teams ? clauses.take(builder, Clauses::kThreadLimit) : builder.getInt32(0);
  Fork::create(builder, level, construct.region(), count, limit, construct.captures());
  construct->eraseFromParent();
}

// When an if clause is false, Clang calls the region itself, just before this call.
void lowerSerialRegion(llvm::CallInst& end, PendingClauses& clauses) {
  auto* call = llvm::dyn_cast_or_null<llvm::CallInst>(end.getPrevNode());
  if (!call || !call->getCalledFunction()) internalError("a serial region has an unknown form");
  llvm::Function& region = *call->getCalledFunction();
  if (!region.hasOptNone()) region.removeFnAttr(llvm::Attribute::NoInline);
  llvm::IRBuilder<> builder(call);
  clauses.take(builder, Clauses::kThreads);
  llvm::SmallVector<llvm::Value*> captures(llvm::drop_begin(call->args(), 2));
  Fork::create(builder, Level::Parallel, region, builder.getInt32(1), builder.getInt32(0),
               captures);
  call->eraseFromParent();
}

void lowerForks(llvm::Module& module) {
  PendingClauses clauses(module);
  for (auto teams : openmp::Teams::in(module)) lowerFork(teams, Level::Teams, clauses);
  for (auto parallel : openmp::Parallel::in(module, Entry::ForkThreads))
    lowerFork(parallel, Level::Parallel, clauses);
  for (llvm::CallInst* call : openmp::callsOf(module, Entry::EndSerial))
    lowerSerialRegion(*call, clauses);
}

// The front ends offer several ways to combine. Under a lock is the one that suits every type.
void lowerReduction(openmp::Reduction reduction) {
  llvm::CallInst& call = reduction.call();
  llvm::SmallVector<llvm::Value*> operands = {openmp::lockOf(call)};
  const llvm::Value* list = llvm::getUnderlyingObject(reduction.list());
  for (llvm::Instruction& earlier : llvm::make_range(call.getParent()->begin(), call.getIterator()))
    if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&earlier))
      if (llvm::getUnderlyingObject(store->getPointerOperand()) == list)
        operands.push_back(store->getValueOperand());
  llvm::IRBuilder<> builder(&call);
  callRuntime(builder, kBeginCombine, builder.getVoidTy(), operands)->setDoesNotThrow();
  llvm::BasicBlock* block = call.getParent();
  replaceAndErase(call, builder.getInt32(openmp::Reduction::kMerges));
  llvm::ConstantFoldTerminator(block);
}

void lowerReductions(llvm::Module& module) {
  llvm::for_each(openmp::Reduction::in(module, Entry::Reduce), lowerReduction);
  for (llvm::CallInst* call : openmp::callsOf(module, Entry::EndReduce)) {
    llvm::IRBuilder<> builder(call);
    callRuntime(builder, kEndCombine, builder.getVoidTy(), openmp::lockOf(*call))
        ->setDoesNotThrow();
    call->eraseFromParent();
  }
}

void removeIdleCalls(llvm::Module& module) {
  using enum Entry;
  openmp::eraseCalls(openmp::callsOf(
      module, {ThreadNumber, PushThreads, PushTeams, PushTeamsRange, PushBinding, BeginSerial,
               EndSerial, ThreadsFini, DispatchDeinit, EndOneThread, TargetDeinit, TaskAffinity}));
  for (llvm::CallInst* call : openmp::callsOf(module, Flush)) {
    llvm::IRBuilder<>(call).CreateFence(llvm::AtomicOrdering::SequentiallyConsistent);
    call->eraseFromParent();
  }
}

// Without the omp_lib module, Fortran adds an underscore. Queries take no arguments, so are the
// same.
void unifyFortranNames(llvm::Module& module) {
  for (llvm::Function& function : llvm::make_early_inc_range(module)) {
    llvm::StringRef name = function.getName();
    if (!function.isDeclaration() || !function.arg_empty() || !name.starts_with("omp_") ||
        !name.consume_back("_"))
      continue;
    function.replaceAllUsesWith(
        module.getOrInsertFunction(name, function.getFunctionType()).getCallee());
    function.eraseFromParent();
  }
}

llvm::Value* readEnvironment(llvm::IRBuilder<>& builder, size_t offset) {
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  auto* type = llvm::ArrayType::get(builder.getInt32Ty(), sizeof(abi::DeviceEnvironment) / 4);
  llvm::GlobalVariable* variable = module.getOrInsertGlobal(abi::kDeviceEnvironmentSymbol, type);
  variable->setInitializer(llvm::Constant::getNullValue(type));
  variable->setVisibility(llvm::GlobalValue::ProtectedVisibility);
  return builder.CreateLoad(builder.getInt32Ty(),
                            builder.CreateConstGEP1_64(builder.getInt8Ty(), variable, offset));
}

// A query with no offset in the device's environment answers 0.
void defineQuery(llvm::Module& module, llvm::StringRef name, std::optional<size_t> offset) {
  llvm::Function* function = module.getFunction(name);
  if (!function || !function->isDeclaration() || !function->getReturnType()->isIntegerTy()) return;
  function->setLinkage(llvm::GlobalValue::InternalLinkage);
  function->setSubprogram(nullptr);
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(module.getContext(), "entry", function));
  llvm::Value* answer = offset ? readEnvironment(builder, *offset) : builder.getInt32(0);
  builder.CreateRet(builder.CreateSExtOrTrunc(answer, function->getReturnType()));
}

llvm::Value* defineIndirectTable(llvm::Module& module) {
  llvm::IRBuilder<> builder(module.getContext());
  auto* type = llvm::StructType::get(builder.getPtrTy(), builder.getInt64Ty());
  llvm::GlobalVariable* table = module.getOrInsertGlobal(abi::kIndirectFunctionsSymbol, type);
  table->setInitializer(llvm::Constant::getNullValue(type));
  table->setVisibility(llvm::GlobalValue::ProtectedVisibility);
  return table;
}

}  // namespace

void lowerConstructs(llvm::Module& module, Context& /*context*/) {
  lowerForks(module);
  lowerReductions(module);
  removeIdleCalls(module);
  unifyFortranNames(module);
  if (hasIndirectFunctions(module)) translateFunctionPointers(module, defineIndirectTable(module));
  defineQuery(module, "omp_is_initial_device", std::nullopt);
  defineQuery(module, "omp_get_device_num", offsetof(abi::DeviceEnvironment, device_num));
  for (const char* name : {"omp_get_num_devices", "omp_get_initial_device"})
    defineQuery(module, name, offsetof(abi::DeviceEnvironment, num_devices));
}

}  // namespace ferry::passes::cpu
