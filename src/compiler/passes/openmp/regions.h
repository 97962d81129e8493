// The constructs whose code the front ends move into a function of its own. The function of a teams
// or parallel region takes the addresses of two thread numbers, which Ferry does not use, and then
// what the region captures.
//
// Clang writes code for cpu as it does for the host. For a GPU it writes code in another style,
// which Flang uses for every device.
#pragma once

#include "abi/kernel_name.h"
#include "compiler/passes/openmp/entry_points.h"

namespace ferry::passes::openmp {

// The functions that are made of a kernel's constructs share its prefix, but are local.
inline bool isKernel(const llvm::Function& function) {
  return !function.isDeclaration() && !function.hasLocalLinkage() &&
         function.getName().starts_with(abi::kKernelPrefix);
}
inline bool isOutlinedByClang(const llvm::Function& function) {
  return function.getName().contains("omp_outlined");
}
inline bool isOutlinedByFlang(const llvm::Function& function) {
  return function.getName().contains("..omp_par");
}
// In code for a GPU: whether a front end made it from the body of a region or a loop.
inline bool isOutlined(const llvm::Function& function) {
  llvm::StringRef name = function.getName();
  return name.starts_with(abi::kKernelPrefix) || name.contains("_omp_outlined") ||
         isOutlinedByFlang(function);
}

// The call with which a kernel in the GPU's style starts.
class TargetRegion : public CallView<TargetRegion> {
 public:
  static constexpr Entry kEntries[] = {Entry::TargetInit};
  using CallView::CallView;

  // Whether it has sequential code, which one thread of a team is to run.
  bool isGeneric() const { return (setting(kMode) & 1) != 0; }
  bool hasNumTeams() const { return setting(kMaxTeams) != 0; }
  // Each is 0 unless it is a constant.
  uint32_t maxThreads() const { return std::max<int64_t>(setting(kMaxThreads), 0); }
  uint32_t maxTeams() const { return std::max<int64_t>(setting(kMaxTeams), 0); }

  // Some threads leave the kernel before this.
  llvm::BasicBlock& usersCode() const {
    return *call().getParent()->getTerminator()->getSuccessor(0);
  }
  // Removes the call, so that none does.
  void admitAllThreads() const {
    replaceAndErase(call(), llvm::Constant::getAllOnesValue(call().getType()));
  }

 private:
  enum Setting : unsigned { kMode = 2, kMaxThreads = 4, kMaxTeams = 6 };
  int64_t setting(Setting field) const {
    auto& environment = llvm::cast<llvm::GlobalVariable>(*operand(0)->stripPointerCasts());
    llvm::Constant* configuration = environment.getInitializer()->getAggregateElement(0U);
    return configuration->getAggregateElement(field)->getUniqueInteger().getSExtValue();
  }
};

// In the GPU's style it is a plain call from the kernel, with two locals as the thread numbers.
class Teams : public CallView<Teams> {
 public:
  static constexpr Entry kEntries[] = {Entry::ForkTeams};
  using CallView::CallView;

  static bool is(const llvm::Value& value) {
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&value);
    const llvm::Function* callee = call ? call->getCalledFunction() : nullptr;
    if (!callee || !(isOutlinedByFlang(*callee) || callee->getName().ends_with("_omp_outlined")))
      return CallView::is(value);
    auto is_number = [&](unsigned index) {
      auto* local = llvm::dyn_cast<llvm::AllocaInst>(call->getOperand(index)->stripPointerCasts());
      return local && local->getAllocatedType()->isIntegerTy(32);
    };
    return call->arg_size() >= 2 && is_number(0) && is_number(1) &&
           llvm::any_of(llvm::instructions(call->getFunction()), TargetRegion::is);
  }

  llvm::Function& region() const { return *(isFork() ? functionAt(2) : calleeOf(call())); }
  llvm::SmallVector<llvm::Value*> captures() const {
    return {call().arg_begin() + (isFork() ? 3 : 2), call().arg_end()};
  }

 private:
  bool isFork() const { return entry() == Entry::ForkTeams; }
};

class Parallel : public CallView<Parallel> {
 public:
  static constexpr Entry kEntries[] = {Entry::ForkThreads, Entry::GpuParallel};
  using CallView::CallView;

  bool inGpuStyle() const { return entry() == Entry::GpuParallel; }
  llvm::Function& region() const { return *functionAt(inGpuStyle() ? 5 : 2); }

  // The `if` clause. In the host's style only Flang passes one; it is otherwise null.
  llvm::Use* condition() const {
    if (inGpuStyle()) return &call().getArgOperandUse(2);
    return externalCallee(call()).ends_with("_if") ? &call().getArgOperandUse(3) : nullptr;
  }

  // Only in the host's style.
  llvm::SmallVector<llvm::Value*> captures() const {
    return {call().arg_begin() + (condition() ? 4 : 3), call().arg_end()};
  }

  // The rest only in the GPU's. The `num_threads` clause, which is -1 where there is none.
  llvm::Value* threads() const { return operand(3); }
  // An array with a word for each captured value.
  llvm::Value* captureArray() const { return operand(7); }
  // The region's parameter for the word that lies so many bytes into it; null past its end.
  llvm::Argument* parameterAt(uint64_t offset) const {
    uint64_t index = 2 + offset / sizeof(uint64_t);
    return index < region().arg_size() ? region().getArg(index) : nullptr;
  }
  // Reads such an array.
  llvm::SmallVector<llvm::Value*> loadCaptures(llvm::IRBuilder<>& builder,
                                               llvm::Value* array) const {
    llvm::SmallVector<llvm::Value*> values;
    for (llvm::Argument& parameter : llvm::drop_begin(region().args(), 2))
      values.push_back(
          builder.CreateLoad(parameter.getType(),
                             builder.CreateConstGEP1_64(builder.getPtrTy(), array, values.size())));
    return values;
  }
  // LLVM's runtime would call the region through a wrapper.
  void dropWrapper() const {
    call().setArgOperand(6, llvm::Constant::getNullValue(operand(6)->getType()));
  }
};

// In the host's style, a call that sets clauses for the next region that its function starts.
class Clauses : public CallView<Clauses> {
 public:
  static constexpr Entry kEntries[] = {Entry::PushThreads, Entry::PushTeams, Entry::PushTeamsRange};
  using CallView::CallView;

  enum Kind : unsigned { kThreads, kTeams, kThreadLimit };
  // Null if this call does not set it. Of a range of teams, the upper end.
  llvm::Value* value(Kind kind) const {
    if (entry() == Entry::PushThreads) return kind == kThreads ? operand(2) : nullptr;
    return kind == kThreads ? nullptr : operand(call().arg_size() - (kind == kTeams ? 2 : 1));
  }
};

// For a GPU, Clang asks the runtime for each local that other threads may see, and gives it back.
class SharedLocal : public CallView<SharedLocal> {
 public:
  static constexpr Entry kEntries[] = {Entry::FreeShared, Entry::AllocateShared};
  using CallView::CallView;

  bool begins() const { return entry() == Entry::AllocateShared; }
  llvm::Value* address() const { return begins() ? &call() : operand(0); }
  llvm::Value* bytes() const { return operand(begins() ? 0 : 1); }
};

}  // namespace ferry::passes::openmp
