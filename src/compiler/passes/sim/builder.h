// How the simulator's passes write code that talks to the simulator. The team and the hooks are
// calls to placeholder functions until bindSimulator() replaces them.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <optional>

#include "abi/simulator.h"
#include "compiler/passes/common/editing.h"

namespace ferry::passes::sim {

// The address spaces that both vendors number alike.
inline constexpr unsigned kSharedSpace = 3;
inline constexpr unsigned kPrivateSpace = 5;

// A hook's value is its offset in the table.
enum class Hook : size_t {
  Team = offsetof(abi::sim::Hooks, team),
  Access = offsetof(abi::sim::Hooks, access),
  Barrier = offsetof(abi::sim::Hooks, barrier),
  Arrive = offsetof(abi::sim::Hooks, arrive),
  Exchange = offsetof(abi::sim::Hooks, exchange),
  Converge = offsetof(abi::sim::Hooks, converge),
  Preempt = offsetof(abi::sim::Hooks, preempt),
  Stop = offsetof(abi::sim::Hooks, stop),
  Nanoseconds = offsetof(abi::sim::Hooks, nanoseconds),
};

// The hook that a placeholder stands for; nothing for any other function or for null.
std::optional<Hook> hookOf(const llvm::Function* function);

// Whether an instruction touches the simulator's own state, which needs no check.
bool isSimulatorAccess(const llvm::Instruction& instruction);

// Inserts before one instruction, on behalf of its source line.
class Builder : public llvm::IRBuilder<> {
 public:
  explicit Builder(llvm::Instruction& before);

  // `offset` is that of a field of abi::sim::Team.
  llvm::Value* fieldAddress(size_t offset);
  llvm::Value* field(size_t offset, llvm::Type* type);
  void setField(size_t offset, llvm::Value* value);
  llvm::Value* loadUnchecked(llvm::Type* type, llvm::Value* address);

  llvm::Value* lane(unsigned lanes);
  llvm::Value* flat(llvm::Value* pointer);
  llvm::Value* address(llvm::Value* pointer) { return CreatePtrToInt(flat(pointer), getInt64Ty()); }
  template <typename Enum>
  llvm::Value* constant(Enum value) {
    return getInt32(static_cast<uint32_t>(value));
  }

  // Passes the team and the site, then `arguments`.
  llvm::CallInst* call(Hook hook, llvm::ArrayRef<llvm::Value*> arguments = {});
  // `value` is any scalar of up to 64 bits. The result is an i64. With no `mask`, the operation is
  // among the lanes that converge here.
  llvm::Value* warpOp(abi::sim::WarpOp op, llvm::Value* mask, llvm::Value* value = nullptr,
                      llvm::Value* operand = nullptr);
  llvm::Value* fromWord(llvm::Value* word, llvm::Type* type);

  // What is inserted from now on runs only if `condition` holds, which it seldom does.
  void continueIfRarely(llvm::Value* condition);

 private:
  llvm::Value* team();
  llvm::Constant* site();

  llvm::Instruction& origin_;
};

// The first instruction after a function's fixed-size locals.
llvm::Instruction& startOf(llvm::Function& function);

}  // namespace ferry::passes::sim
