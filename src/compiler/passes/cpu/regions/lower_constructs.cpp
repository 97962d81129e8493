#include "compiler/passes/cpu/regions/lower_constructs.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Local.h>

#include "abi/device_environment.h"
#include "abi/device_services.h"
#include "compiler/passes/common/runtime_calls.h"
#include "compiler/passes/cpu/regions/constructs.h"
#include "compiler/passes/gpu/libraries/lower_library_calls.h"

namespace ferry::passes::cpu {
namespace {

// A clause is a call some way before the fork, possibly in another block. It becomes a store to a
// local, which the fork reads and clears, and which soon folds away.
class Clauses {
 public:
  enum Kind : unsigned { kThreads, kTeams, kThreadLimit };

  void lowerPushes(llvm::Module& module, llvm::StringRef name, Kind kind, unsigned operand) {
    for (llvm::CallInst* push : runtimeCalls(module, name)) {
      llvm::IRBuilder<> builder(push);
      llvm::AllocaInst*& local = locals_[{push->getFunction(), kind}];
      if (!local) {
        local = createLocal(*push->getFunction(), builder.getInt32Ty(), "clause");
        llvm::IRBuilder<>(local->getNextNode()).CreateStore(builder.getInt32(0), local);
      }
      builder.CreateStore(push->getArgOperand(operand), local);
    }
  }

  llvm::Value* take(llvm::IRBuilder<>& builder, Kind kind) {
    llvm::AllocaInst* local = locals_.lookup({builder.GetInsertBlock()->getParent(), kind});
    if (!local) return builder.getInt32(0);
    llvm::Value* value = builder.CreateLoad(builder.getInt32Ty(), local);
    builder.CreateStore(builder.getInt32(0), local);
    return value;
  }

 private:
  llvm::DenseMap<std::pair<llvm::Function*, unsigned>, llvm::AllocaInst*> locals_;
};

void lowerFork(llvm::CallInst& call, Level level, Clauses& clauses) {
  llvm::IRBuilder<> builder(&call);
  bool teams = level == Level::Teams;
  llvm::Value* count = clauses.take(builder, teams ? Clauses::kTeams : Clauses::kThreads);
  llvm::Value* limit = teams ? clauses.take(builder, Clauses::kThreadLimit) : builder.getInt32(0);
  llvm::SmallVector<llvm::Value*> captures(llvm::drop_begin(call.args(), 3));
  Fork::create(builder, level, *llvm::cast<llvm::Function>(call.getArgOperand(2)), count, limit,
               captures);
  call.eraseFromParent();
}

// When an if clause is false, Clang calls the region itself, just before this call.
void lowerSerialRegion(llvm::CallInst& end, Clauses& clauses) {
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
  Clauses clauses;
  clauses.lowerPushes(module, "__kmpc_push_num_threads", Clauses::kThreads, 2);
  clauses.lowerPushes(module, "__kmpc_push_num_threads_strict", Clauses::kThreads, 2);
  clauses.lowerPushes(module, "__kmpc_push_num_teams", Clauses::kTeams, 2);
  clauses.lowerPushes(module, "__kmpc_push_num_teams", Clauses::kThreadLimit, 3);
  clauses.lowerPushes(module, "__kmpc_push_num_teams_51", Clauses::kTeams, 3);
  clauses.lowerPushes(module, "__kmpc_push_num_teams_51", Clauses::kThreadLimit, 4);
  for (llvm::CallInst* call : runtimeCalls(module, "__kmpc_fork_teams"))
    lowerFork(*call, Level::Teams, clauses);
  for (llvm::CallInst* call : runtimeCalls(module, "__kmpc_fork_call"))
    lowerFork(*call, Level::Parallel, clauses);
  for (llvm::CallInst* call : runtimeCalls(module, "__kmpc_end_serialized_parallel"))
    lowerSerialRegion(*call, clauses);
}

// The front ends offer several ways to combine. Under a lock is the one that suits every type.
void lowerReduction(llvm::CallInst& call) {
  constexpr unsigned kList = 4, kLock = 6, kCombineUnderLock = 1;
  llvm::SmallVector<llvm::Value*> operands = {call.getArgOperand(kLock)};
  const llvm::Value* list = llvm::getUnderlyingObject(call.getArgOperand(kList));
  for (llvm::Instruction& earlier : llvm::make_range(call.getParent()->begin(), call.getIterator()))
    if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&earlier))
      if (llvm::getUnderlyingObject(store->getPointerOperand()) == list)
        operands.push_back(store->getValueOperand());
  llvm::IRBuilder<> builder(&call);
  callRuntime(builder, kBeginCombine, builder.getVoidTy(), operands)->setDoesNotThrow();
  llvm::BasicBlock* block = call.getParent();
  call.replaceAllUsesWith(builder.getInt32(kCombineUnderLock));
  call.eraseFromParent();
  llvm::ConstantFoldTerminator(block);
}

void lowerReductions(llvm::Module& module) {
  for (llvm::CallInst* call : runtimeCallsStartingWith(module, "__kmpc_reduce"))
    lowerReduction(*call);
  for (llvm::CallInst* call : runtimeCallsStartingWith(module, "__kmpc_end_reduce")) {
    llvm::IRBuilder<> builder(call);
    callRuntime(builder, kEndCombine, builder.getVoidTy(), {call->getArgOperand(2)})
        ->setDoesNotThrow();
    call->eraseFromParent();
  }
}

void removeIdleCalls(llvm::Module& module) {
  for (const char* prefix :
       {"__kmpc_global_thread_num", "__kmpc_push_", "__kmpc_serialized_parallel",
        "__kmpc_end_serialized_parallel", "__kmpc_for_static_fini", "__kmpc_dispatch_deinit",
        "__kmpc_end_master", "__kmpc_end_masked", "__kmpc_end_single", "__kmpc_target_deinit",
        "__kmpc_omp_reg_task_with_affinity"}) {
    for (llvm::CallInst* call : runtimeCallsStartingWith(module, prefix)) {
      if (!call->use_empty())
        call->replaceAllUsesWith(llvm::Constant::getNullValue(call->getType()));
      call->eraseFromParent();
    }
  }
  for (llvm::CallInst* call : runtimeCalls(module, "__kmpc_flush")) {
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

// A pointer that came from the host names the host's copy of an indirect function.
void translateFunctionPointers(llvm::Module& module) {
  llvm::IRBuilder<> builder(module.getContext());
  auto* type = llvm::StructType::get(builder.getPtrTy(), builder.getInt64Ty());
  llvm::GlobalVariable* table = module.getOrInsertGlobal(abi::kIndirectFunctionsSymbol, type);
  table->setInitializer(llvm::Constant::getNullValue(type));
  table->setVisibility(llvm::GlobalValue::ProtectedVisibility);
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      if (!call || !call->isIndirectCall()) continue;
      builder.SetInsertPoint(call);
      call->setCalledOperand(callRuntime(builder, "__ferry_device_function", builder.getPtrTy(),
                                         {table, call->getCalledOperand()}));
    }
  }
}

}  // namespace

void lowerConstructs(llvm::Module& module, Context& /*context*/) {
  lowerForks(module);
  lowerReductions(module);
  removeIdleCalls(module);
  unifyFortranNames(module);
  if (hasIndirectFunctions(module)) translateFunctionPointers(module);
  defineQuery(module, "omp_is_initial_device", std::nullopt);
  defineQuery(module, "omp_get_device_num", offsetof(abi::DeviceEnvironment, device_num));
  for (const char* name : {"omp_get_num_devices", "omp_get_initial_device"})
    defineQuery(module, name, offsetof(abi::DeviceEnvironment, num_devices));
}

}  // namespace ferry::passes::cpu
