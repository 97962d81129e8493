#include "compiler/passes/openmp/entry_points.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/Analysis/ValueTracking.h>

namespace ferry::passes::openmp {
namespace {

using enum Entry;

constexpr llvm::StringLiteral kPrefix = "__kmpc_";

// A name that ends in an underscore goes on with the type of a loop's index. Of several names for
// one entry point, the first is the one that is written.
// clang-format off
constexpr std::pair<llvm::StringLiteral, Entry> kNames[] = {
    {"target_init", TargetInit}, {"target_deinit", TargetDeinit},
    {"global_thread_num", ThreadNumber}, {"get_hardware_num_threads_in_block", BlockThreads},
    {"fork_teams", ForkTeams}, {"fork_call", ForkThreads}, {"fork_call_if", ForkThreads},
    {"parallel_60", GpuParallel},
    {"serialized_parallel", BeginSerial}, {"end_serialized_parallel", EndSerial},
    {"push_num_threads", PushThreads}, {"push_num_threads_strict", PushThreads},
    {"push_num_teams", PushTeams}, {"push_num_teams_51", PushTeamsRange},
    {"push_proc_bind", PushBinding},
    {"for_static_init_", ThreadsInit}, {"distribute_static_init_", TeamsInit},
    {"dist_for_static_init_", CombinedInit},
    {"for_static_fini", ThreadsFini}, {"distribute_static_fini", TeamsFini},
    {"dispatch_init_", DispatchInit}, {"dispatch_next_", DispatchNext},
    {"dispatch_fini_", DispatchFini}, {"dispatch_deinit", DispatchDeinit},
    {"for_static_loop_", ThreadsLoop}, {"distribute_static_loop_", TeamsLoop},
    {"distribute_for_static_loop_", CombinedLoop},
    {"reduce", Reduce}, {"reduce_nowait", Reduce},
    {"end_reduce", EndReduce}, {"end_reduce_nowait", EndReduce},
    {"nvptx_parallel_reduce_nowait_v2", GpuThreadsReduce},
    {"nvptx_teams_reduce_nowait_v2", GpuTeamsReduce},
    {"reduction_get_fixed_buffer", ReductionBuffer},
    {"barrier", Barrier}, {"cancel_barrier", CancelBarrier}, {"copyprivate", Copyprivate},
    {"cancellationpoint", CancellationPoint}, {"flush", Flush},
    {"single", Single}, {"master", Master}, {"masked", Masked},
    {"end_single", EndOneThread}, {"end_master", EndOneThread}, {"end_masked", EndOneThread},
    {"critical", Critical}, {"critical_with_hint", Critical}, {"end_critical", EndCritical},
    {"ordered", Ordered}, {"end_ordered", EndOrdered},
    {"doacross_init", DoacrossInit}, {"doacross_wait", DoacrossWait},
    {"omp_task_alloc", NewTask}, {"omp_target_task_alloc", NewTargetTask},
    {"omp_task", Spawn}, {"omp_task_with_deps", SpawnAfter}, {"omp_task_begin_if0", SpawnUndeferred},
    {"taskloop", Taskloop}, {"taskloop_5", Taskloop},
    {"omp_reg_task_with_affinity", TaskAffinity}, {"task_allow_completion_event", TaskEvent},
    {"omp_taskwait", Taskwait}, {"omp_taskyield", Taskyield},
    {"omp_wait_deps", TaskwaitFor}, {"omp_taskwait_deps_51", TaskwaitFor},
    {"taskgroup", Taskgroup}, {"end_taskgroup", EndTaskgroup},
    {"taskred_init", TaskReduction}, {"taskred_modifier_init", TaskReduction},
    {"task_reduction_get_th_data", TaskReductionCopy},
    {"alloc", Allocate}, {"aligned_alloc", Allocate}, {"free", Free},
    {"alloc_shared", AllocateShared}, {"free_shared", FreeShared},
};
// clang-format on

std::string nameOf(Entry entry, llvm::StringRef index = "") {
  const auto* row = llvm::find_if(kNames, [&](const auto& each) { return each.second == entry; });
  return (kPrefix + row->first + index).str();
}

// The fields of abi::Ident.
enum PlaceField : unsigned { kFlags = 1, kText = 4 };

const llvm::Constant* fieldOf(const llvm::Value& ident, PlaceField field) {
  const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(ident.stripPointerCasts());
  if (!variable || !variable->hasInitializer()) return nullptr;
  return variable->getInitializer()->getAggregateElement(field);
}

}  // namespace

Entry entryNamed(llvm::StringRef function) {
  static const llvm::DenseMap<llvm::StringRef, Entry> kByName(std::begin(kNames), std::end(kNames));
  if (!function.consume_front(kPrefix)) return None;
  return kByName.lookup_or(function, kByName.lookup_or(function.rtrim("48u"), Other));
}

Entry entryOf(const llvm::Value& value) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&value);
  return call ? entryNamed(externalCallee(*call)) : None;
}

bool isRuntimeCall(const llvm::Instruction& instruction) {
  return startsWithAny(externalCallee(instruction), {kPrefix, "__ferry_"});
}

std::vector<llvm::CallInst*> callsOf(llvm::Function& function, Entries entries) {
  std::vector<llvm::CallInst*> found = instructionsIn<llvm::CallInst>(function);
  std::erase_if(found, [&](llvm::CallInst* call) { return !calls(*call, entries); });
  return found;
}

std::vector<llvm::CallInst*> callsOf(llvm::Module& module, Entries entries) {
  std::vector<llvm::CallInst*> found;
  for (Entry entry : entries)
    for (llvm::Function& function : module)
      if (entryNamed(function.getName()) == entry)
        llvm::append_range(found, runtimeCalls(module, function.getName()));
  return found;
}

void eraseCalls(llvm::ArrayRef<llvm::CallInst*> calls) {
  for (llvm::CallInst* call : calls)
    replaceAndErase(*call, call->getType()->isVoidTy()
                               ? nullptr
                               : llvm::Constant::getNullValue(call->getType()));
}

llvm::CallInst* emit(llvm::IRBuilder<>& builder, Entry entry, llvm::Value* place,
                     llvm::Value* thread, llvm::ArrayRef<llvm::Value*> rest,
                     llvm::StringRef index) {
  llvm::SmallVector<llvm::Value*> arguments = {place, thread};
  llvm::append_range(arguments, rest);
  return callRuntime(builder, nameOf(entry, index),
                     entry == DispatchNext ? builder.getInt32Ty() : builder.getVoidTy(), arguments);
}

llvm::Value* emitThreadNumber(llvm::IRBuilder<>& builder, llvm::Value* place) {
  return callRuntime(builder, nameOf(ThreadNumber), builder.getInt32Ty(), place);
}

abi::Place readPlace(const llvm::Value& ident) {
  const llvm::Constant* field = fieldOf(ident, kText);
  llvm::StringRef text;
  return field && llvm::getConstantStringInfo(field, text) ? abi::parsePlace(text) : abi::Place();
}

uint64_t flagsOfPlace(const llvm::Value& ident) {
  const llvm::Constant* field = fieldOf(ident, kFlags);
  return field ? field->getUniqueInteger().getZExtValue() : ~uint64_t{0};
}

llvm::Constant* createPlace(llvm::IRBuilder<>& builder, const abi::Place& place) {
  llvm::Constant* zero = builder.getInt32(0);
  llvm::Constant* fields = llvm::ConstantStruct::getAnon(
      {zero, zero, zero, zero, builder.CreateGlobalString(place.text())});
  return new llvm::GlobalVariable(*builder.GetInsertBlock()->getModule(), fields->getType(), true,
                                  llvm::GlobalValue::PrivateLinkage, fields);
}

}  // namespace ferry::passes::openmp
