#include "compiler/passes/gpu/shapes/team_variables.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/passes/common/optimize.h"
#include "compiler/passes/gpu/flatten.h"
#include "compiler/passes/gpu/memory/move_variable.h"
#include "compiler/passes/gpu/reductions/reduction_call.h"
#include "compiler/passes/openmp/entry_points.h"

namespace ferry::passes {
namespace {

// A block has 48 KiB, and reductions and the program's own allocators need some of it.
constexpr uint64_t kSharedMemoryBudget = 40 << 10;
// A larger array would be on each thread's stack rather than in its registers.
constexpr uint64_t kLargestCopiedArray = 256;

using Instructions = llvm::DenseSet<llvm::Instruction*>;

class TeamVariable {
 public:
  explicit TeamVariable(llvm::CallInst& pin)
      : pin_(&pin),
        variable_(llvm::cast<llvm::AllocaInst>(pin.getArgOperand(0)->stripPointerCasts())) {
    llvm::SetVector<llvm::Value*> pointers;
    pointers.insert(variable_);
    for (size_t next = 0; next < pointers.size(); next++)
      for (llvm::Use& use : pointers[next]->uses())
        if (derivesPointer(*use.getUser()))
          pointers.insert(use.getUser());
        else
          escapes_ |= !followAccess(use);
  }

  llvm::AllocaInst& variable() const { return *variable_; }
  llvm::ArrayRef<llvm::Instruction*> writers() const { return writers_; }
  void unpin() const { pin_->eraseFromParent(); }

  std::optional<uint64_t> bytes() const {
    return variable_->getAllocationSize(variable_->getDataLayout());
  }

  bool canBeCopied() const {
    return !escapes_ && (!indexed_ || bytes().value_or(0) <= kLargestCopiedArray);
  }

 private:
  bool derivesPointer(llvm::User& user) {
    if (auto* element = llvm::dyn_cast<llvm::GetElementPtrInst>(&user)) {
      indexed_ |= !element->hasAllConstantIndices();
      return true;
    }
    if (!llvm::isa<llvm::PHINode, llvm::SelectInst>(user))
      return llvm::isa<llvm::AddrSpaceCastInst>(user);
    indexed_ = true;
    return llvm::getUnderlyingObjectAggressive(&user) == variable_;
  }

  // False if the address may get out of sight.
  bool followAccess(llvm::Use& use) {
    auto* user = llvm::cast<llvm::Instruction>(use.getUser());
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(user)) return load->isSimple();
    if (auto* store = llvm::dyn_cast<llvm::StoreInst>(user)) {
      writers_.push_back(store);
      return store->isSimple() && use.getOperandNo() == llvm::StoreInst::getPointerOperandIndex();
    }
    if (auto* call = llvm::dyn_cast<llvm::CallInst>(user)) return followArgument(*call, use);
    // Clang measures the offset of an array section in this way.
    if (llvm::isa<llvm::PtrToIntInst>(user))
      return llvm::all_of(user->users(), llvm::IsaPred<llvm::SubOperator>);
    return llvm::isa<llvm::ICmpInst>(user) || isDescriptorOfReduction(*user);
  }

  bool followArgument(llvm::CallInst& call, llvm::Use& use) {
    if (&call == pin_ || call.isLifetimeStartOrEnd()) return true;
    if (!call.isArgOperand(&use)) return false;
    unsigned index = call.getArgOperandNo(&use);
    if (call.doesNotCapture(index) && call.onlyReadsMemory(index)) return true;
    writers_.push_back(&call);
    return llvm::isa<llvm::MemIntrinsic>(call) || externalCallee(call) == kReduce ||
           openmp::calls(call, Entry::TeamsInit);
  }

  llvm::CallInst* pin_;
  llvm::AllocaInst* variable_;
  std::vector<llvm::Instruction*> writers_;
  bool escapes_ = false;
  bool indexed_ = false;
};

std::vector<TeamVariable> pinnedVariables(llvm::Function& kernel) {
  std::vector<TeamVariable> variables;
  for (llvm::CallInst* pin : callsIn(kernel, kPin)) variables.emplace_back(*pin);
  return variables;
}

// Whether each thread can have a copy, given that all of them run the writers in `alike`.
bool staysAlike(const TeamVariable& variable, const Instructions& parallel,
                const Instructions& alike) {
  return variable.canBeCopied() && llvm::all_of(variable.writers(), [&](llvm::Instruction* writer) {
           return !parallel.contains(writer) || alike.contains(writer);
         });
}

// Drops reductions and variables in turn, until those that are left write only each other.
void copyReducedVariables(llvm::Function& kernel) {
  Instructions parallel = parallelCode(kernel);
  std::vector<TeamVariable> variables = pinnedVariables(kernel);
  std::vector<ReductionCall> reductions = ReductionCall::allIn(kernel);
  std::erase_if(reductions,
                [](auto& reduction) { return reduction.scope() != abi::ReductionScope::Block; });
  for (bool changed = true; changed;) {
    Instructions merges, copied_writers;
    for (const ReductionCall& reduction : reductions) merges.insert_range(reduction.mergeWrites());
    std::erase_if(variables,
                  [&](auto& variable) { return !staysAlike(variable, parallel, merges); });
    for (const TeamVariable& variable : variables) copied_writers.insert_range(variable.writers());
    changed = 0 != std::erase_if(reductions, [&](const ReductionCall& reduction) {
                std::vector<llvm::Instruction*> writes = reduction.mergeWrites();
                return writes.empty() || !llvm::all_of(writes, [&](auto* write) {
                         return copied_writers.contains(write);
                       });
              });
  }
  for (const ReductionCall& reduction : reductions)
    reduction.setScope(abi::ReductionScope::BlockToAll);
  for (const TeamVariable& variable : variables) variable.unpin();
}

}  // namespace

void pinTeamVariables(llvm::Function& kernel) {
  for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
    if (!llvm::isa<llvm::AllocaInst>(instruction)) continue;
    llvm::Instruction* place = instruction.getNextNode();
    while (llvm::isa<llvm::AllocaInst>(place)) place = place->getNextNode();
    llvm::IRBuilder<> builder(place);
    callRuntime(builder, kPin, builder.getVoidTy(),
                builder.CreateAddrSpaceCast(&instruction, builder.getPtrTy()));
  }
}

// The front ends pass addresses through other variables, which each round dissolves.
void copyUnwrittenVariables(llvm::Function& kernel, Context& context) {
  for (bool changed = true; changed;) {
    runLlvmPasses(kernel, context, "sroa,early-cse,sroa,adce");
    Instructions parallel = parallelCode(kernel);
    changed = false;
    for (const TeamVariable& variable : pinnedVariables(kernel)) {
      if (!staysAlike(variable, parallel, {})) continue;
      variable.unpin();
      changed = true;
    }
  }
}

bool isPinned(llvm::AllocaInst& variable) {
  return llvm::any_of(pinnedVariables(*variable.getFunction()),
                      [&](const TeamVariable& pinned) { return &pinned.variable() == &variable; });
}

void unpin(llvm::AllocaInst& variable) {
  for (const TeamVariable& pinned : pinnedVariables(*variable.getFunction()))
    if (&pinned.variable() == &variable) pinned.unpin();
}

uint64_t pinnedBytes(llvm::Function& kernel) {
  uint64_t total = 0;
  for (const TeamVariable& pinned : pinnedVariables(kernel))
    if (!isReducedCopy(pinned.variable())) total += pinned.bytes().value_or(0);
  return total;
}

bool placeTeamVariables(llvm::Function& kernel, Context& context) {
  copyReducedVariables(kernel);
  std::vector<TeamVariable> variables = pinnedVariables(kernel);
  uint64_t total = sharedBytesOf(kernel);
  for (const TeamVariable& variable : variables)
    total += variable.bytes().value_or(kSharedMemoryBudget + 1);
  if (total > kSharedMemoryBudget) return false;
  for (const TeamVariable& variable : variables) {
    variable.unpin();
    moveToSharedMemory(variable.variable(), /*main_thread_only=*/false);
  }
  runLlvmPasses(kernel, context, "sroa");
  return true;
}

}  // namespace ferry::passes
