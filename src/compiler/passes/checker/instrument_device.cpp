// For -fsanitize=offload on cpu and sim. Takes device code as the front ends wrote it, and adds a
// call of the checker before each access and at each step through a construct. It runs before any
// construct is lowered, since the checker judges the program by OpenMP's rules, and not by how
// Ferry runs it.
#include "compiler/passes/checker/instrument_device.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "abi/kernel_language.h"
#include "abi/kernel_name.h"
#include "compiler/passes/checker/constructs.h"
#include "compiler/passes/checker/inline_check.h"
#include "compiler/passes/checker/library_calls.h"
#include "compiler/passes/checker/tasks.h"
#include "compiler/passes/checker/updates.h"
#include "compiler/passes/common/bare_kernels.h"
#include "compiler/passes/common/link_bitcode.h"
#include "compiler/passes/openmp/loops.h"
#include "compiler/passes/openmp/regions.h"

namespace ferry::passes::checker {
namespace {

using abi::check::Site;
using abi::check::Step;
using Locals = llvm::SetVector<llvm::AllocaInst*>;

bool holdsOnlyPointers(llvm::Type* type) {
  return type->isAggregateType() &&
         llvm::all_of(type->subtypes(), [](llvm::Type* part) { return part->isPointerTy(); });
}

// The locals that a function may share with the regions that it starts. The lists that carry their
// addresses there, and the runtime's own variables, are left out.
Locals sharedLocals(llvm::Function& function) {
  Locals locals;
  for (llvm::Instruction& instruction : function.getEntryBlock()) {
    auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (!local || !local->isStaticAlloca() || holdsOnlyPointers(local->getAllocatedType()))
      continue;
    llvm::StringRef name = local->getName();
    bool runtimes = name.starts_with(".") || name.contains("tid") ||
                    name.starts_with("zero.addr") || name.starts_with("p.");
    if (!runtimes && llvm::PointerMayBeCaptured(local, true)) locals.insert(local);
  }
  return locals;
}

void nameVariable(llvm::Instruction* before, llvm::Value* variable, llvm::Value* bytes,
                  DeviceHooks& hooks) {
  BuilderAt builder(before);
  hooks.call(builder, "variable", {variable, bytes, hooks.siteWithNoLine(variableName(*variable))});
}

void announceLocals(llvm::Function& function, const Locals& locals, Step sharing,
                    DeviceHooks& hooks) {
  keepApart(locals.getArrayRef());
  llvm::Instruction* start = usersStart(function);
  std::vector<llvm::Instruction*> exits = usersExits(function);
  for (llvm::AllocaInst* local : locals) {
    llvm::Value* bytes =
        BuilderAt(start).getInt64(*local->getAllocationSize(function.getDataLayout()));
    hooks.step(start, sharing, local, bytes);
    nameVariable(start, local, bytes, hooks);
    for (llvm::Instruction* exit : exits) hooks.step(exit, Step::VariableEnds, local, bytes);
  }
}

void announceSharedLocal(openmp::SharedLocal local, DeviceHooks& hooks) {
  if (!local.begins())
    return hooks.step(&local.call(), Step::VariableEnds, local.address(), local.bytes());
  llvm::Instruction* next = after(local.call());
  hooks.step(next, Step::TeamVariable, local.address(), local.bytes());
  nameVariable(next, local.address(), local.bytes(), hooks);
}

bool isInSharedMemory(const llvm::Value& object) {
  constexpr unsigned kSharedSpace = 3;
  const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&object);
  return variable && variable->getAddressSpace() == kSharedSpace;
}

// The address and size of each thing in a GPU's shared memory that these functions name.
llvm::MapVector<llvm::Value*, uint64_t> sharedMemoryOf(const Functions& reached,
                                                       BuilderAt& builder) {
  llvm::MapVector<llvm::Value*, uint64_t> found;
  for (llvm::Function* function : reached) {
    if (function->getName() == "llvm_omp_target_dynamic_shared_alloc")
      found[builder.CreateCall(function, {}, "dynamic_team_memory")] = abi::kMostDynamicTeamBytes;
    for (llvm::Instruction& instruction : llvm::instructions(*function))
      for (llvm::Value* operand : instruction.operand_values()) {
        if (!llvm::isa<llvm::Constant>(operand) || !operand->getType()->isPointerTy()) continue;
        llvm::Value* object = llvm::getUnderlyingObject(operand);
        if (isInSharedMemory(*object))
          found[object] = function->getDataLayout().getTypeAllocSize(
              llvm::cast<llvm::GlobalVariable>(object)->getValueType());
      }
  }
  return found;
}

// One thread does it for the team: the main one, or in a bare kernel the first, while all wait.
void announceSharedMemory(llvm::Function& kernel, DeviceHooks& hooks) {
  Functions reached = reachableFrom(kernel);
  bool bare = kernel.hasFnAttribute(kBareAttribute);
  for (llvm::Function* function : reached) {
    auto starts = openmp::TargetRegion::in(*function);
    if (starts.empty() || !(bare || starts[0].isGeneric())) continue;
    llvm::Instruction* start = usersStart(*function);
    BuilderAt builder(start);
    auto memory = sharedMemoryOf(reached, builder);
    if (memory.empty()) return;
    llvm::Value* chosen = builder.getTrue();
    std::vector<llvm::Instruction*> exits = usersExits(*function);
    auto waitForAll = [&](llvm::Instruction* before) {
      BuilderAt at(before);
      if (bare) callRuntime(at, "__ferry_block_barrier", at.getVoidTy())->setConvergent();
    };
    if (bare)
      chosen = builder.CreateIsNull(
          callRuntime(builder, "__ferry_thread_in_block", builder.getInt32Ty()));
    llvm::for_each(exits, waitForAll);
    for (auto [address, size] : memory) {
      llvm::Value* bytes =
          builder.CreateSelect(chosen, builder.getInt64(size), builder.getInt64(0));
      hooks.step(start, Step::TeamVariable, address, bytes);
      nameVariable(start, address, builder.getInt64(size), hooks);
      for (llvm::Instruction* exit : exits) hooks.step(exit, Step::VariableEnds, address, bytes);
    }
    waitForAll(start);
  }
}

// On a combined directive a scalar with no clause is the kernel's own, and shared by its threads.
// Clang hands each thread a copy instead, so the writes to such copies are checked against a
// stand-in for the one variable.
void checkCopiedScalars(llvm::Function& region, DeviceHooks& hooks) {
  for (llvm::Argument& parameter : region.args()) {
    bool by_value = !parameter.getType()->isPointerTy() || !parameter.hasNonNullAttr();
    if (!by_value || !parameter.hasOneUse() || !parameter.hasName() ||
        parameter.getName().starts_with("."))
      continue;
    auto* first_store = llvm::dyn_cast<llvm::StoreInst>(parameter.user_back());
    if (!first_store) continue;
    llvm::Value* stand_in = nullptr;
    for (llvm::User* user : first_store->getPointerOperand()->users()) {
      auto* store = llvm::dyn_cast<llvm::StoreInst>(user);
      if (!store || store == first_store || store->isAtomic() ||
          store->getPointerOperand() != first_store->getPointerOperand())
        continue;
      BuilderAt builder(store);
      if (!stand_in) stand_in = hooks.constant(builder.getInt64(0));
      hooks.call(
          builder, "copied_scalar",
          {stand_in, hooks.site(*store, parameter.getName(), Site::kWrites | adviceFlags(*store)),
           hooks.lane(builder)});
    }
  }
}

// The regions of a combined directive all start on its line.
void checkCombinedRegions(llvm::Function& function, uint32_t line, DeviceHooks& hooks) {
  llvm::SetVector<llvm::Function*> regions;
  for (llvm::CallBase* call : callsIn(function)) {
    llvm::Function* region = nullptr;
    if (calleeName(*call).ends_with("_debug__")) region = call->getCalledFunction();
    if (auto teams = openmp::Teams::of(*call)) region = &teams->region();
    if (auto parallel = openmp::Parallel::of(*call)) region = &parallel->region();
    if (region && call->getDebugLoc() && call->getDebugLoc().getLine() == line)
      regions.insert(region);
  }
  for (llvm::Function* region : regions) {
    if (openmp::isOutlinedByClang(*region)) checkCopiedScalars(*region, hooks);
    checkCombinedRegions(*region, line, hooks);
  }
}

// Only the host knows the exported variables.
bool isDeclareTarget(const llvm::Value& object) {
  const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(&object);
  return global && !global->hasLocalLinkage() && !global->isConstant() &&
         !global->getName().ends_with(abi::kPointerSuffix);
}

// Flang's `distribute` has its private variables here, and its body in a function of its own.
bool sharesLocals(const llvm::CallBase* call) {
  if (!openmp::calls(*call, Entry::TeamsLoop))
    return openmp::Parallel::is(*call) || openmp::calls(*call, Entry::NewTask);
  return !openmp::Parallel::in(openmp::CallbackLoop(*call).body()).empty();
}

struct Plan {
  llvm::Function* function;
  std::vector<Access> accesses;
};

std::vector<Access> prepare(llvm::Function& function, DeviceHooks& hooks) {
  std::vector<llvm::CallBase*> calls = callsIn(function);
  bool starts_teams = llvm::any_of(llvm::instructions(function), openmp::Teams::is);
  bool starts_threads = llvm::any_of(calls, sharesLocals);
  gatherLocals(function);
  Locals locals = starts_teams || starts_threads ? sharedLocals(function) : Locals();
  std::vector<Access> accesses = findAccesses(function, [&](const llvm::Value& object) {
    // Around `teams` a kernel only sets up its variables, which is ordered with everything.
    return isDeclareTarget(object) || isInSharedMemory(object) ||
           (!starts_teams && llvm::is_contained(locals, &object));
  });
  for (llvm::CallBase* call : calls) {
    noteDeviceCall(*call, hooks);
    if (auto local = openmp::SharedLocal::of(*call)) announceSharedLocal(*local, hooks);
  }
  announceLocals(function, locals, starts_teams ? Step::KernelVariable : Step::TeamVariable, hooks);
  return accesses;
}

bool announcesIteration(const llvm::CallBase& call) {
  if (calleeName(call) != "__ferry_check_step") return false;
  return isIteration(
      static_cast<Step>(llvm::cast<llvm::ConstantInt>(call.getArgOperand(0))->getZExtValue()));
}

// Returns a place that runs only the first time that the function gets to this access.
llvm::Instruction* firstTimeAt(llvm::Instruction& access) {
  BuilderAt builder(gatherLocals(*access.getFunction()));
  llvm::Value* first = builder.CreateAlloca(builder.getInt1Ty());
  builder.CreateStore(builder.getTrue(), first);
  builder.SetInsertPoint(&access);
  llvm::Instruction* once = llvm::SplitBlockAndInsertIfThen(
      builder.CreateLoad(builder.getInt1Ty(), first), access.getIterator(), false);
  return BuilderAt(once).CreateStore(builder.getFalse(), first);
}

// A simulated kernel may not read the shadow, which is host memory, so it always calls.
void checkAccesses(const Plan& plan, DeviceHooks& hooks) {
  InlineCheck check(*plan.function, true);
  std::vector<bool> once(plan.accesses.size());
  if (hooks.onCpu()) {
    llvm::transform(plan.accesses, once.begin(), readsUnchangedCapture);
    for (llvm::CallBase* call : callsIn(*plan.function))
      if (announcesIteration(*call)) check.guardIteration(*call);
  }
  for (auto [index, access] : llvm::enumerate(plan.accesses)) {
    llvm::Constant* site = hooks.site(*access.instruction, variableName(*access.pointer),
                                      access.flags | adviceFlags(*access.instruction));
    BuilderAt builder(once[index]     ? firstTimeAt(*access.instruction)
                      : hooks.onCpu() ? check.guardWithRaces(access, *site)
                                      : access.instruction);
    hooks.call(builder, "device",
               {access.pointer, builder.CreateZExtOrTrunc(access.bytes, builder.getInt64Ty()),
                llvm::getUnderlyingObject(access.pointer, 0), site, hooks.lane(builder)});
  }
  plan.function->removeFnAttr(llvm::Attribute::Memory);
}

}  // namespace

void instrumentDevice(llvm::Module& module, Context& context) {
  passTasksToBodies(module);
  DeviceHooks hooks(module, context.arch().isa);
  std::vector<llvm::Function*> kernels = context.kernelFunctions(module);
  std::vector<Plan> plans;
  for (llvm::Function& function : module)
    if (isUsersCode(function)) plans.push_back({&function, prepare(function, hooks)});
  for (llvm::Function* kernel : kernels)
    checkCombinedRegions(*kernel, context.info(*kernel).line, hooks);
  if (!hooks.onCpu())
    for (llvm::Function* kernel : kernels) announceSharedMemory(*kernel, hooks);
  announceTasks(hooks);
  announceConstructs(kernels, hooks);
  // Last, since it splits blocks.
  for (const Plan& plan : plans) checkAccesses(plan, hooks);
  if (hooks.onCpu()) linkPortableBitcode(module, context.options().hostResource("checker-cpu.bc"));
}

}  // namespace ferry::passes::checker
