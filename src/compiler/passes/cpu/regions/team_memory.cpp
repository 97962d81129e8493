// Takes the variables that a GPU would keep in shared memory, and the calls that ask for a team's
// dynamic memory. Each becomes a local of the function that a team starts in, since on the cpu
// several teams run at once.
//
// A parallel region that this function starts captures their addresses, which lets it become a
// block kernel. Any other function asks the runtime for a table of them.
#include "compiler/passes/cpu/regions/team_memory.h"

#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/Local.h>

#include "abi/kernel_language.h"
#include "compiler/passes/common/call_graph.h"
#include "compiler/passes/cpu/regions/constructs.h"
#include "compiler/passes/openmp/rewrites.h"

namespace ferry::passes::cpu {
namespace {

using Variables = std::vector<llvm::GlobalVariable*>;

// It has room for any launch. Pages that a kernel does not touch cost nothing.
void defineDynamicMemory(llvm::Module& module) {
  llvm::Function* routine = module.getFunction("llvm_omp_target_dynamic_shared_alloc");
  if (!routine || !routine->isDeclaration()) return;
  auto* type =
      llvm::ArrayType::get(llvm::Type::getInt8Ty(module.getContext()), abi::kMostDynamicTeamBytes);
  auto* memory =
      new llvm::GlobalVariable(module, type, false, llvm::GlobalValue::InternalLinkage,
                               llvm::Constant::getNullValue(type), "dynamic_team_memory");
  memory->setSection(abi::kTeamSection);
  memory->setAlignment(llvm::Align(64));
  for (llvm::User* user : llvm::make_early_inc_range(routine->users())) {
    if (auto* invoke = llvm::dyn_cast<llvm::InvokeInst>(user)) user = llvm::changeToCall(invoke);
    if (auto* call = llvm::dyn_cast<llvm::CallInst>(user)) replaceAndErase(*call, memory);
  }
}

bool isIn(const llvm::User* user, const llvm::Function& function) {
  const auto* instruction = llvm::dyn_cast<llvm::Instruction>(user);
  return instruction && instruction->getFunction() == &function;
}

bool usedIn(const llvm::GlobalVariable& variable, const FunctionSet& functions) {
  return llvm::any_of(variable.users(), [&](const llvm::User* user) {
    const auto* instruction = llvm::dyn_cast<llvm::Instruction>(user);
    return instruction &&
           functions.contains(const_cast<llvm::Function*>(instruction->getFunction()));
  });
}

void replaceIn(llvm::Function& function, llvm::GlobalVariable& variable, llvm::Value* address) {
  variable.replaceUsesWithIf(address,
                             [&](llvm::Use& use) { return isIn(use.getUser(), function); });
}

// Returns the functions that are left to ask for the table.
FunctionSet provide(llvm::Function& team, FunctionSet reached, const Variables& all) {
  Variables used;
  llvm::copy_if(all, std::back_inserter(used), [&](auto* each) { return usedIn(*each, reached); });
  if (used.empty()) return {};
  llvm::SmallVector<llvm::Value*> locals;
  for (llvm::GlobalVariable* variable : used) {
    llvm::AllocaInst* local = createLocal(team, variable->getValueType(), variable->getName());
    local->setAlignment(team.getDataLayout().getPreferredAlign(variable));
    replaceIn(team, *variable, locals.emplace_back(local));
  }
  for (auto parallel : openmp::Parallel::in(team, Entry::ForkThreads)) {
    if (!parallel.region().hasOneUse()) continue;
    reached.remove(&parallel.region());
    llvm::Function& region = openmp::alsoCapture(parallel, locals);
    for (auto [index, variable] : llvm::enumerate(used))
      replaceIn(region, *variable, region.getArg(region.arg_size() - used.size() + index));
  }
  if (llvm::none_of(used, [&](auto* variable) { return usedIn(*variable, reached); })) return {};

  llvm::IRBuilder<> builder(team.getContext());
  llvm::Value* table =
      createLocal(team, llvm::ArrayType::get(builder.getPtrTy(), all.size()), ".table");
  builder.SetInsertPoint(gatherLocals(team));
  for (auto [variable, local] : llvm::zip(used, locals))
    builder.CreateStore(local, builder.CreateConstGEP1_64(builder.getPtrTy(), table,
                                                          llvm::find(all, variable) - all.begin()));
  callRuntime(builder, "__ferry_team_set_memory", builder.getVoidTy(), table)->setDoesNotThrow();
  return reached;
}

void lookUp(llvm::Function& function, llvm::GlobalVariable& variable, size_t index) {
  if (llvm::none_of(variable.users(), [&](llvm::User* user) { return isIn(user, function); }))
    return;
  llvm::IRBuilder<> builder(gatherLocals(function));
  llvm::CallInst* table = callRuntime(builder, "__ferry_team_memory", builder.getPtrTy());
  table->setDoesNotThrow();
  llvm::Value* slot = builder.CreateConstGEP1_64(builder.getPtrTy(), table, index);
  replaceIn(function, variable, builder.CreateLoad(builder.getPtrTy(), slot, variable.getName()));
}

}  // namespace

void placeTeamMemory(llvm::Module& module, Context& context) {
  defineDynamicMemory(module);
  Variables variables;
  for (llvm::GlobalVariable& variable : module.globals())
    if (variable.getSection() == abi::kTeamSection) variables.push_back(&variable);
  if (variables.empty()) return;
  llvm::convertUsersOfConstantsToInstructions(
      std::vector<llvm::Constant*>(variables.begin(), variables.end()));
  CallGraph graph(module);
  std::vector<std::pair<llvm::Function*, FunctionSet>> teams;
  for (llvm::Function* kernel : context.kernelFunctions(module)) {
    FunctionSet own = graph.reachable({kernel}, {.pointers = false});
    std::optional<openmp::Teams> construct = openmp::teamsAmong(own.getArrayRef());
    llvm::Function* team = construct ? &construct->region() : kernel;
    teams.emplace_back(team, graph.reachable({team}, {}));
  }
  FunctionSet asking;
  for (auto& [team, reached] : teams) asking.set_union(provide(*team, reached, variables));
  for (llvm::Function* function : asking)
    for (auto [index, variable] : llvm::enumerate(variables)) lookUp(*function, *variable, index);
}

}  // namespace ferry::passes::cpu
