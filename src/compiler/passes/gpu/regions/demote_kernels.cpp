// Takes SPMD kernels, and marks as generic those whose parallel region writes a variable of the
// team, as lastprivate does. The IR stays as it is. In an SPMD kernel each thread would write a
// copy of its own.
#include "compiler/passes/gpu/regions/demote_kernels.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <set>
#include <utility>
#include <vector>

#include "compiler/passes/common/call_graph.h"
#include "compiler/passes/gpu/reductions/reduction_call.h"
#include "compiler/passes/openmp/loops.h"
#include "compiler/passes/openmp/regions.h"

namespace ferry::passes {
namespace {

// The front ends reach a variable through structures of addresses, so a pointer is followed
// together with the offsets to load from, in turn, before it points at the variable.
using Path = std::vector<int64_t>;
constexpr size_t kLongestPath = 4;

// One thread adds the team's result there, and goes on to use it.
bool finishesReduction(const llvm::Instruction& write) {
  auto& function = const_cast<llvm::Function&>(*write.getFunction());
  llvm::DominatorTree dominators(function);
  return llvm::any_of(llvm::instructions(function), [&](llvm::Instruction& instruction) {
    auto* branch = llvm::dyn_cast<llvm::BranchInst>(instruction.getParent()->getTerminator());
    return externalCallee(instruction) == kReduce && branch && branch->isConditional() &&
           dominators.dominates({branch->getParent(), branch->getSuccessor(0)}, write.getParent());
  });
}

// Finds a write to one variable by code that many threads run. It loses track of a pointer that is
// stored anywhere but on the stack, or at an offset that varies.
class WriteFinder {
 public:
  WriteFinder(const FunctionSet& parallel_code, const llvm::DataLayout& layout)
      : parallel_code_(parallel_code), layout_(layout) {}

  const llvm::Instruction* find(const llvm::AllocaInst& variable) {
    follow(&variable, {});
    while (!pending_.empty()) {
      auto [pointer, path] = std::move(pending_.back());
      pending_.pop_back();
      for (const llvm::Use& use : pointer->uses())
        if (visit(use, path)) return llvm::cast<llvm::Instruction>(use.getUser());
    }
    return nullptr;
  }

 private:
  void follow(const llvm::Value* pointer, const Path& path) {
    if (path.size() <= kLongestPath && seen_.emplace(pointer, path).second)
      pending_.emplace_back(pointer, path);
  }

  bool visit(const llvm::Use& use, const Path& path) {
    const auto& user = llvm::cast<llvm::Instruction>(*use.getUser());
    if (path.empty() && writes(use))
      return parallel_code_.contains(const_cast<llvm::Function*>(user.getFunction())) &&
             !finishesReduction(user);
    if (const auto* element = llvm::dyn_cast<llvm::GetElementPtrInst>(&user))
      visitElement(*element, path);
    else if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&user))
      visitCall(*call, use, path);
    else if (llvm::isa<llvm::StoreInst>(user) && use.getOperandNo() == 0)
      followInto(user.getOperand(1), 0, path);
    else if (llvm::isa<llvm::AddrSpaceCastInst>(user) ||
             (llvm::isa<llvm::PHINode, llvm::SelectInst>(user) && path.empty()))
      follow(&user, path);
    else if (llvm::isa<llvm::LoadInst>(user) && !path.empty() && path.front() == 0)
      follow(&user, Path(path.begin() + 1, path.end()));
    return false;
  }

  static bool writes(const llvm::Use& use) {
    const auto& user = llvm::cast<llvm::Instruction>(*use.getUser());
    if (llvm::isa<llvm::StoreInst>(user)) return use.getOperandNo() == 1;
    if (externalCallee(user).starts_with("__atomic_")) return use.getOperandNo() == 1;
    bool is_lock =
        externalCallee(user).starts_with("omp_") && externalCallee(user).ends_with("lock");
    return use.getOperandNo() == 0 &&
           (is_lock ||
            llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst, llvm::MemIntrinsic>(user));
  }

  void visitElement(const llvm::GetElementPtrInst& element, Path path) {
    if (!path.empty()) {
      llvm::APInt offset(layout_.getIndexTypeSizeInBits(element.getType()), 0);
      if (!element.accumulateConstantOffset(layout_, offset)) return;
      path.front() -= offset.getSExtValue();
    }
    follow(&element, path);
  }

  // The pointer that `rest` starts from now lies `offset` bytes after `address`.
  void followInto(const llvm::Value* address, int64_t offset, Path rest) {
    int64_t from_base = 0;
    const llvm::Value* base = llvm::GetPointerBaseWithConstantOffset(address, from_base, layout_);
    rest.insert(rest.begin(), from_base + offset);
    if (llvm::isa<llvm::AllocaInst>(base->stripPointerCasts()))
      follow(base->stripPointerCasts(), rest);
  }

  void visitCall(const llvm::CallBase& call, const llvm::Use& use, const Path& path) {
    const llvm::Function* callee = calleeOf(call);
    unsigned index = use.getOperandNo();
    if (llvm::isa<llvm::MemTransferInst>(call)) {
      if (index == 1 && !path.empty() && path.front() >= 0)
        followInto(call.getArgOperand(0), path.front(), Path(path.begin() + 1, path.end()));
    } else if (auto parallel = openmp::Parallel::of(call)) {
      if (path.empty() || path.front() < 0) return;
      if (llvm::Argument* parameter = parallel->parameterAt(path.front()))
        follow(parameter, Path(path.begin() + 1, path.end()));
    } else if (auto loop = openmp::CallbackLoop::of(call)) {
      follow(loop->body().getArg(1), path);
    } else if (callee && index < callee->arg_size()) {
      if (!path.empty() || !call.isByValArgument(index)) follow(callee->getArg(index), path);
    }
  }

  const FunctionSet& parallel_code_;
  const llvm::DataLayout& layout_;
  std::set<std::pair<const llvm::Value*, Path>> seen_;
  std::vector<std::pair<const llvm::Value*, Path>> pending_;
};

const llvm::Instruction* findWriteToTeamVariable(llvm::Function& kernel, const CallGraph& graph) {
  FunctionSet sequential =
      graph.reachable({&kernel}, {.parallel_regions = false, .pointers = false});
  std::vector<llvm::Function*> bodies;
  for (llvm::Function* function : sequential)
    for (auto parallel : openmp::Parallel::in(*function)) bodies.push_back(&parallel.region());
  FunctionSet parallel_code = graph.reachable(bodies, {.pointers = false});
  // A function that both kinds of code call, such as a constructor, cannot be told apart.
  parallel_code.set_subtract(sequential);

  WriteFinder finder(parallel_code, kernel.getDataLayout());
  for (llvm::Function* function : sequential)
    for (llvm::AllocaInst* variable : instructionsIn<llvm::AllocaInst>(*function))
      if (const llvm::Instruction* write = finder.find(*variable)) return write;
  return nullptr;
}

}  // namespace

void demoteKernels(llvm::Module& module, Context& context) {
  CallGraph graph(module);
  for (llvm::Function* kernel : context.kernelFunctions(module)) {
    if (context.info(*kernel).mode != abi::KernelMode::Spmd) continue;
    const llvm::Instruction* write = findWriteToTeamVariable(*kernel, graph);
    if (!write) continue;
    context.info(*kernel).mode = abi::KernelMode::Generic;
    context.missed(locationOf(*write),
                   "a parallel region writes a variable of its team here, so the team's threads "
                   "must share that variable");
  }
}

}  // namespace ferry::passes
