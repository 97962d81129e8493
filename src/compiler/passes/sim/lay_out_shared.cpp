// Takes variables in the shared address space, of which the host would have only one copy, and
// gives offsets into the running team's own memory. What each kernel needs is recorded.
//
// A variable that several kernels reach needs one offset in all of them, so those come first.
// Each kernel's own variables follow, and overlap those of the other kernels.
#include "compiler/passes/sim/lay_out_shared.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/ReplaceConstant.h>

#include "compiler/passes/sim/builder.h"
#include "compiler/passes/sim/callees.h"

namespace ferry::passes::sim {
namespace {

using abi::sim::Team;

constexpr llvm::StringLiteral kExtentAttribute = "ferry-sim-shared-extent";

struct Variable {
  llvm::GlobalVariable* global;
  Functions kernels;  // that reach it
};

std::vector<Variable> findVariables(llvm::Module& module, Context& context) {
  std::vector<Variable> variables;
  for (llvm::GlobalVariable& global : module.globals()) {
    if (global.getAddressSpace() != kSharedSpace) continue;
    llvm::convertUsersOfConstantsToInstructions({&global});
    variables.push_back({.global = &global});
  }
  if (variables.empty()) return variables;
  for (llvm::Function* kernel : context.kernelFunctions(module)) {
    Functions reached = reachableFrom(*kernel);
    auto is_reached = [&](llvm::User* user) {
      auto* instruction = llvm::dyn_cast<llvm::Instruction>(user);
      return instruction && reached.contains(instruction->getFunction());
    };
    for (Variable& variable : variables)
      if (llvm::any_of(variable.global->users(), is_reached)) variable.kernels.insert(kernel);
  }
  return variables;
}

// Returns its offset, and moves `end` past it.
uint64_t append(const llvm::GlobalVariable& global, uint64_t& end) {
  const llvm::DataLayout& layout = global.getDataLayout();
  uint64_t offset = llvm::alignTo(
      end, layout.getValueOrABITypeAlignment(global.getAlign(), global.getValueType()));
  end = offset + layout.getTypeAllocSize(global.getValueType());
  return offset;
}

void replace(llvm::GlobalVariable& global, size_t base_field, uint64_t offset, Context& context) {
  llvm::DenseMap<llvm::Function*, llvm::Value*> addresses;
  for (llvm::Use& use : llvm::make_early_inc_range(global.uses())) {
    auto* user = llvm::dyn_cast<llvm::Instruction>(use.getUser());
    if (!user) {
      context.error({}, fmt::format("the address of the team-shared variable '{}' is not a "
                                    "constant; take it inside a target region",
                                    global.getName().str()));
      return;
    }
    llvm::Value*& address = addresses[user->getFunction()];
    if (!address) {
      Builder builder(startOf(*user->getFunction()));
      llvm::Value* base = builder.field(base_field, builder.getPtrTy());
      address = builder.CreateAddrSpaceCast(builder.CreatePtrAdd(base, builder.getInt64(offset)),
                                            global.getType());
    }
    use.set(address);
  }
  global.eraseFromParent();
}

}  // namespace

void layOutShared(llvm::Module& module, Context& context) {
  std::vector<Variable> variables = findVariables(module, context);
  std::ranges::partition(variables, [](const Variable& v) { return v.kernels.size() != 1; });
  uint64_t common_end = 0;
  llvm::MapVector<llvm::Function*, uint64_t> extents;
  for (abi::KernelInfo& kernel : context.kernels()) kernel.shared_bytes = 0;

  for (const Variable& variable : variables) {
    if (variable.global->isDeclaration()) {
      replace(*variable.global, offsetof(Team, dynamic_shared), 0, context);
      continue;
    }
    bool is_common = variable.kernels.size() != 1;
    uint64_t end = is_common ? common_end : extents[variable.kernels.front()];
    uint64_t offset = append(*variable.global, end);
    if (is_common) common_end = end;
    for (llvm::Function* kernel : variable.kernels) {
      extents[kernel] = end;
      append(*variable.global, context.info(*kernel).shared_bytes);
    }
    replace(*variable.global, offsetof(Team, shared), offset, context);
  }
  for (auto [kernel, extent] : extents) kernel->addFnAttr(kExtentAttribute, std::to_string(extent));
}

uint64_t sharedExtent(const llvm::Function& kernel) {
  return kernel.getFnAttributeAsParsedInteger(kExtentAttribute);
}

}  // namespace ferry::passes::sim
