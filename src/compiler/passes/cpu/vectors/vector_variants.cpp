// Takes each function that a wider vector unit would speed up, and gives copies of it for plain
// x86-64, AVX2 and AVX-512. The function itself then only picks the copy that the running machine
// allows, so that one binary is fast on any. On Arm the copies are a plain one and one for NEON.
#include "compiler/passes/cpu/vectors/vector_variants.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "abi/cpu_runtime.h"
#include "compiler/passes/common/loop_analyses.h"
#include "compiler/passes/cpu/image/bind_imports.h"
#include "compiler/passes/cpu/loops/hold_updates.h"
#include "compiler/passes/cpu/loops/loop_cost.h"
#include "compiler/passes/cpu/loops/loop_tags.h"
#include "compiler/passes/cpu/loops/spread_loops.h"
#include "compiler/passes/cpu/vectors/vector_math.h"

namespace ferry::passes::cpu {
namespace {

constexpr llvm::StringLiteral kBytesAttribute = "ferry-vector-bytes";
constexpr char kSilentAttribute[] = "ferry-no-remarks";
// Instructions of a loop whose calls and atomics would be run lane by lane.
constexpr size_t kWorthLanesAnyway = 24;

bool needsNewerInstruction(const llvm::Instruction& instruction) {
  const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  namespace id = llvm::Intrinsic;
  constexpr id::ID kNewer[] = {id::fma,   id::fmuladd, id::floor, id::ceil,
                               id::trunc, id::rint,    id::ctpop};
  return intrinsic && llvm::is_contained(kNewer, intrinsic->getIntrinsicID());
}

bool blocksVectors(const llvm::Instruction& instruction) {
  return instruction.isAtomic() || instruction.isVolatile() ||
         (llvm::isa<llvm::CallBase>(instruction) && !llvm::isa<llvm::IntrinsicInst>(instruction));
}

bool benefits(const llvm::Loop& loop) {
  if (hasTag(loop, kIndependentTag) && lengthOf(loop) >= kWorthLanesAnyway) return true;
  bool vectorizable = loop.isInnermost() && loop.getExitingBlock();
  for (const llvm::BasicBlock* block : loop.blocks()) {
    if (llvm::any_of(*block, needsNewerInstruction) || llvm::any_of(*block, hasVectorMath))
      return true;
    if (hasTag(loop, kIndependentTag) && llvm::any_of(*block, canBeHeld)) return true;
    vectorizable = vectorizable && llvm::none_of(*block, blocksVectors);
  }
  return vectorizable;
}

// The registers that carry a wide vector between functions differ from variant to variant.
bool passesWideVectors(const llvm::Function& function) {
  auto is_wide = [](const llvm::Type* type) {
    return type->isVectorTy() && type->getPrimitiveSizeInBits().getFixedValue() > 128;
  };
  auto has_wide = [&](const llvm::FunctionType* type) {
    return llvm::any_of(type->subtypes(), is_wide);
  };
  return has_wide(function.getFunctionType()) ||
         llvm::any_of(llvm::instructions(function), [&](const llvm::Instruction& instruction) {
           const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
           return call && !llvm::isa<llvm::IntrinsicInst>(call) &&
                  has_wide(call->getFunctionType());
         });
}

bool benefits(llvm::Function& function) {
  if (function.isDeclaration() || function.hasOptNone() || function.isVarArg() ||
      llvm::any_of(function, [](const llvm::BasicBlock& block) { return block.hasAddressTaken(); }))
    return false;
  llvm::DominatorTree dominators(function);
  llvm::LoopInfo loops(dominators);
  return llvm::any_of(loops.getLoopsInPreorder(),
                      [](llvm::Loop* loop) { return benefits(*loop); }) &&
         !passesWideVectors(function);
}

llvm::Function* createVariant(llvm::Function& function, llvm::StringRef suffix) {
  llvm::ValueToValueMapTy copies;
  llvm::Function* variant = llvm::CloneFunction(&function, copies);
  variant->setName(function.getName() + suffix);
  variant->setLinkage(llvm::GlobalValue::InternalLinkage);
  return variant;
}

// Few machines run this variant, so its loops are kept short, and quick to compile.
llvm::Function* createBaseline(llvm::Function& function) {
  llvm::Function* variant = createVariant(function, ".plain");
  llvm::DominatorTree dominators(*variant);
  llvm::LoopInfo loops(dominators);
  for (llvm::Loop* loop : loops.getLoopsInPreorder())
    llvm::addStringMetadataToLoop(loop, "llvm.loop.interleave.count", 1);
  return variant;
}

// Every Arm processor has NEON. SVE's registers, where a flag allows them, count as no wider.
llvm::Function* createForNeon(llvm::Function& function) {
  llvm::Function* variant = createVariant(function, ".neon");
  variant->addFnAttr(kBytesAttribute, "16");
  return variant;
}

llvm::Function* createWide(llvm::Function& function, llvm::StringRef processor, unsigned bytes) {
  llvm::Function* variant = createVariant(function, ("." + processor).str());
  variant->addFnAttr("target-cpu", processor);
  variant->addFnAttr("prefer-vector-width", std::to_string(8 * bytes));
  variant->addFnAttr(kBytesAttribute, std::to_string(bytes));
  variant->removeFnAttr("min-legal-vector-width");
  if (!variant->hasFnAttribute("tune-cpu") && processor.starts_with("x86-64"))
    variant->addFnAttr("tune-cpu", "generic");
  return variant;
}

// The x86 processor that -march named; empty when there was none.
llvm::StringRef chosenProcessor(const llvm::Function& function) {
  if (isForArm(*function.getParent())) return "";
  llvm::StringRef name = function.getFnAttribute("target-cpu").getValueAsString();
  return name == "x86-64" || name == "generic" ? "" : name;
}

// By abi::VectorLevel.
std::vector<llvm::Function*> createVariants(llvm::Function& function) {
  if (isForArm(*function.getParent())) return {createBaseline(function), createForNeon(function)};
  llvm::StringRef chosen = chosenProcessor(function);
  if (chosen.empty()) {
    std::vector<llvm::Function*> all = {createBaseline(function),
                                        createWide(function, "x86-64-v3", 32),
                                        createWide(function, "x86-64-v4", 64)};
    all.back()->addFnAttr(kSilentAttribute);
    return all;
  }
  llvm::StringRef features = function.getFnAttribute("target-features").getValueAsString();
  unsigned bytes = features.contains("+avx512f") ? 64 : features.contains("+avx") ? 32 : 16;
  return {createBaseline(function), createWide(function, chosen, bytes)};
}

llvm::Value* readLevel(llvm::IRBuilder<>& builder, llvm::Function& function, bool is_piece) {
  llvm::Value* level =
      builder.CreateLoad(builder.getInt32Ty(), &vectorLevelVariable(*function.getParent()));
  if (!is_piece) return level;
  llvm::Value* field = builder.CreateConstGEP1_64(builder.getInt8Ty(), function.getArg(1),
                                                  offsetof(abi::CpuPiece, independent));
  llvm::Value* independent = builder.CreateLoad(builder.getInt32Ty(), field);
  return builder.CreateSelect(builder.CreateIsNotNull(independent), level, builder.getInt32(0));
}

void dispatch(llvm::Function& function) {
  std::vector<llvm::Function*> variants = createVariants(function);
  llvm::GlobalValue::LinkageTypes linkage = function.getLinkage();
  function.deleteBody();
  function.setLinkage(linkage);
  function.removeFnAttr(llvm::Attribute::Memory);
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(function.getContext(), "entry", &function));
  llvm::Value* level = readLevel(builder, function, function.hasFnAttribute(kPieceAttribute));
  llvm::SwitchInst* choice = builder.CreateSwitch(level, &function.getEntryBlock());
  llvm::SmallVector<llvm::Value*> arguments(llvm::make_pointer_range(function.args()));
  for (auto [index, variant] : llvm::enumerate(variants)) {
    auto* block = llvm::BasicBlock::Create(function.getContext(), "", &function);
    if (index + 1 == variants.size())
      choice->setDefaultDest(block);
    else
      choice->addCase(builder.getInt32(index), block);
    builder.SetInsertPoint(block);
    llvm::CallInst* call = builder.CreateCall(variant, arguments);
    call->setAttributes(variant->getAttributes().removeFnAttributes(function.getContext()));
    call->setCallingConv(variant->getCallingConv());
    builder.CreateRet(call->getType()->isVoidTy() ? nullptr : call);
  }
}

}  // namespace

void addVectorVariants(llvm::Module& module, Context& /*context*/) {
  std::vector<llvm::Function*> chosen;
  for (llvm::Function& function : module)
    if (benefits(function) &&
        (chosenProcessor(function).empty() || function.hasFnAttribute(kPieceAttribute) ||
         !taggedHeaders(function, kThreadsTag).empty()))
      chosen.push_back(&function);
  for (llvm::Function* function : chosen) dispatch(*function);
}

unsigned vectorBytes(const llvm::Function& function) {
  return function.getFnAttributeAsParsedInteger(kBytesAttribute);
}

bool speaksForVariants(const llvm::Function& function) {
  return !function.hasFnAttribute(kSilentAttribute);
}

bool canRunVectorMath(const llvm::Function& function) {
  if (isForArm(*function.getParent())) return vectorBytes(function) != 0;
  llvm::StringRef features = function.getFnAttribute("target-features").getValueAsString();
  llvm::StringRef processor = chosenProcessor(function);
  return vectorBytes(function) >= 32 && !features.contains("-avx2") &&
         (processor == "x86-64-v3" || processor == "x86-64-v4" ||
          (features.contains("+avx2") && features.contains("+fma")));
}

}  // namespace ferry::passes::cpu
