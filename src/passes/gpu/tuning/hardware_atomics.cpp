#include "passes/gpu/tuning/hardware_atomics.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include "passes/gpu/shapes/ir_tools.h"

namespace ferry::passes {
namespace {

namespace match = llvm::PatternMatch;
using Rmw = llvm::AtomicRMWInst;

// Sets `operand` if `value` is `old OP operand`.
std::optional<Rmw::BinOp> operationOf(llvm::Value* value, llvm::Value* old, llvm::Value*& operand) {
  auto same = match::m_Specific(old);
  auto real = match::m_BitCast(same);
  auto other = match::m_Value(operand);
  auto is = [&](const auto& pattern) { return match::match(value, pattern); };
  if (is(match::m_BitCast(match::m_c_FAdd(real, other)))) return Rmw::FAdd;
  if (is(match::m_BitCast(match::m_FSub(real, other)))) return Rmw::FSub;
  if (is(match::m_c_Add(same, other))) return Rmw::Add;
  if (is(match::m_Sub(same, other))) return Rmw::Sub;
  if (is(match::m_c_And(same, other))) return Rmw::And;
  if (is(match::m_c_Or(same, other))) return Rmw::Or;
  if (is(match::m_c_Xor(same, other))) return Rmw::Xor;
  if (is(match::m_c_SMax(same, other))) return Rmw::Max;
  if (is(match::m_c_SMin(same, other))) return Rmw::Min;
  return std::nullopt;
}

// Whether the block does nothing but retry this operation until it succeeds.
bool isRetryLoop(llvm::AtomicCmpXchgInst& swap, llvm::PHINode& expected) {
  llvm::BasicBlock* block = swap.getParent();
  auto succeeded = match::m_ExtractValue<1>(match::m_Specific(&swap));
  return expected.getParent() == block && llvm::hasSingleElement(block->phis()) &&
         match::match(block->getTerminator(),
                      match::m_Br(succeeded, match::m_BasicBlock(), match::m_SpecificBB(block))) &&
         match::match(expected.getIncomingValueForBlock(block),
                      match::m_ExtractValue<0>(match::m_Specific(&swap))) &&
         llvm::none_of(*block, [&](llvm::Instruction& other) {
           return &other != &swap && other.mayReadOrWriteMemory();
         });
}

// Flang writes such a loop for most updates, and Clang for those that convert a type.
bool replaceRetryLoop(llvm::AtomicCmpXchgInst& swap) {
  auto* expected = llvm::dyn_cast<llvm::PHINode>(swap.getCompareOperand());
  if (!expected || swap.isVolatile() || !isRetryLoop(swap, *expected)) return false;
  llvm::Value* operand = nullptr;
  std::optional<Rmw::BinOp> operation = operationOf(swap.getNewValOperand(), expected, operand);
  auto varies = [&](llvm::Value* value) {
    auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
    return instruction && instruction->getParent() == swap.getParent();
  };
  if (!operation || operand->getType()->isVectorTy() || varies(operand) ||
      varies(swap.getPointerOperand()))
    return false;

  llvm::IRBuilder<> builder(&*swap.getParent()->getFirstInsertionPt());
  builder.SetCurrentDebugLocation(swap.getDebugLoc());
  llvm::Value* old = builder.CreateBitCast(
      builder.CreateAtomicRMW(*operation, swap.getPointerOperand(), operand, swap.getAlign(),
                              swap.getSuccessOrdering(), swap.getSyncScopeID()),
      expected->getType());
  llvm::Value* outcome = builder.CreateInsertValue(llvm::PoisonValue::get(swap.getType()), old, 0);
  replaceAndErase(swap, builder.CreateInsertValue(outcome, builder.getTrue(), 1));
  std::vector<llvm::Value*> guesses(expected->value_op_begin(), expected->value_op_end());
  replaceAndErase(*expected, old);
  for (llvm::Value* guess : guesses)
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(guess);
        load && load->use_empty() && !load->isVolatile())
      load->eraseFromParent();
  return true;
}

// Neither vendor has a floating-point subtraction.
void addTheNegative(Rmw& update) {
  update.setOperation(Rmw::FAdd);
  update.setOperand(1, llvm::IRBuilder<>(&update).CreateFNeg(update.getValOperand()));
}

// From MI300 on, the instruction is atomic among the device's threads on any memory, which is what
// OpenMP asks. Before, it does nothing on fine-grained memory, where any pointer might lead.
void fitToAmd(Rmw& update, const Options& options) {
  llvm::LLVMContext& llvm_context = update.getContext();
  bool any_memory = options.arch.processor != "gfx908" && options.arch.processor != "gfx90a";
  bool coarse_grained = options.unsafe_fp_atomics ||
                        llvm::isa<llvm::GlobalVariable>(objectOf(update.getPointerOperand()));
  if (update.getSyncScopeID() == llvm::SyncScope::System &&
      update.getOrdering() == llvm::AtomicOrdering::Monotonic)
    update.setSyncScopeID(llvm_context.getOrInsertSyncScopeID("agent"));
  if (any_memory) return;
  for (const char* promise : {"amdgpu.no.fine.grained.memory", "amdgpu.no.remote.memory"})
    update.setMetadata(promise, coarse_grained ? llvm::MDNode::get(llvm_context, {}) : nullptr);
}

}  // namespace

bool useHardwareAtomics(llvm::Function& function, Context& context) {
  std::vector<llvm::AtomicCmpXchgInst*> swaps;
  for (llvm::Instruction& instruction : llvm::instructions(function))
    if (auto* swap = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&instruction)) swaps.push_back(swap);
  bool replaced = llvm::count_if(swaps, [](auto* swap) { return replaceRetryLoop(*swap); }) != 0;

  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* update = llvm::dyn_cast<Rmw>(&instruction);
    if (!update || !update->isFloatingPointOperation()) continue;
    if (update->getOperation() == Rmw::FSub) addTheNegative(*update);
    if (context.arch().isa == abi::Isa::Amdgcn) fitToAmd(*update, context.options());
  }
  return replaced;
}

}  // namespace ferry::passes
