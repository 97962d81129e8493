#include "compiler/passes/cpu/regions/constructs.h"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/passes/common/runtime_calls.h"

namespace ferry::passes::cpu {
namespace {

constexpr llvm::StringLiteral kForkTeams = "ferry.fork.teams";
constexpr llvm::StringLiteral kForkParallel = "ferry.fork.parallel";
constexpr unsigned kFirstCapture = 3;

llvm::Constant* zeroWord(llvm::Module& module) {
  llvm::Type* type = llvm::Type::getInt32Ty(module.getContext());
  return module.getOrInsertGlobal("ferry.zero", type, [&] {
    return new llvm::GlobalVariable(module, type, true, llvm::GlobalValue::PrivateLinkage,
                                    llvm::ConstantInt::get(type, 0), "ferry.zero");
  });
}

// Code that is inlined into a function without a description loses its lines.
void describeLike(llvm::Function& function, const llvm::DISubprogram& model) {
  llvm::DIBuilder builder(*function.getParent(), true, model.getUnit());
  function.setSubprogram(builder.createFunction(
      model.getFile(), function.getName(), "", model.getFile(), model.getLine(),
      builder.createSubroutineType(builder.getOrCreateTypeArray({nullptr})), model.getLine(),
      llvm::DINode::FlagArtificial,
      llvm::DISubprogram::SPFlagDefinition | llvm::DISubprogram::SPFlagLocalToUnit));
  builder.finalizeSubprogram(function.getSubprogram());
}

}  // namespace

Fork Fork::create(llvm::IRBuilder<>& builder, Level level, llvm::Function& region,
                  llvm::Value* count, llvm::Value* thread_limit,
                  llvm::ArrayRef<llvm::Value*> captures) {
  llvm::SmallVector<llvm::Value*> operands = {&region, count, thread_limit};
  operands.append(captures.begin(), captures.end());
  llvm::CallInst* call = callRuntime(builder, level == Level::Teams ? kForkTeams : kForkParallel,
                                     builder.getVoidTy(), operands);
  call->setDoesNotThrow();
  call->setCannotMerge();
  return {*call, level};
}

std::optional<Fork> Fork::of(llvm::Value& value) {
  auto* call = llvm::dyn_cast<llvm::CallInst>(&value);
  llvm::StringRef name = call ? externalCallee(*call) : "";
  if (name != kForkTeams && name != kForkParallel) return std::nullopt;
  return Fork(*call, name == kForkTeams ? Level::Teams : Level::Parallel);
}

std::vector<Fork> Fork::in(llvm::Function& function) {
  std::vector<Fork> forks;
  for (llvm::Instruction& instruction : llvm::instructions(function))
    if (std::optional<Fork> fork = of(instruction)) forks.push_back(*fork);
  return forks;
}

std::vector<Fork> Fork::in(llvm::Module& module) {
  std::vector<Fork> forks;
  for (llvm::Function& function : module) llvm::append_range(forks, in(function));
  return forks;
}

llvm::SmallVector<llvm::Value*> Fork::captures() const {
  return {call_->arg_begin() + kFirstCapture, call_->arg_end()};
}

llvm::Argument& Fork::parameterFor(const llvm::Use& capture) const {
  return *region().getArg(capture.getOperandNo() - kFirstCapture + 2);
}

llvm::StructType* Fork::blockType() const {
  return llvm::StructType::get(call_->getContext(),
                               call_->getFunctionType()->params().drop_front(kFirstCapture));
}

llvm::Value* Fork::packCaptures() const {
  llvm::Value* block = createLocal(*call_->getFunction(), blockType(), "captures");
  llvm::IRBuilder<> builder(call_);
  for (auto [index, value] : llvm::enumerate(captures()))
    builder.CreateStore(value, builder.CreateStructGEP(blockType(), block, index));
  return block;
}

llvm::CallInst* Fork::callWithPacked(llvm::IRBuilder<>& builder, llvm::Function& function,
                                     llvm::Value* block) const {
  llvm::SmallVector<llvm::Value*> values;
  for (auto [index, type] : llvm::enumerate(blockType()->elements()))
    values.push_back(builder.CreateLoad(type, builder.CreateStructGEP(blockType(), block, index)));
  return callRegion(builder, function, values);
}

llvm::CallInst* callRegion(llvm::IRBuilder<>& builder, llvm::Function& region,
                           llvm::ArrayRef<llvm::Value*> captures) {
  llvm::SmallVector<llvm::Value*> arguments(2, zeroWord(*region.getParent()));
  arguments.append(captures.begin(), captures.end());
  llvm::CallInst* call = builder.CreateCall(&region, arguments);
  if (llvm::DISubprogram* source = call->getFunction()->getSubprogram();
      source && !call->getDebugLoc())
    call->setDebugLoc(llvm::DILocation::get(call->getContext(), source->getLine(), 0, source));
  return call;
}

void forgetPrivateCopies(llvm::Function& function) {
  for (llvm::CallInst* call : callsIn(function, kBeginCombine)) {
    llvm::IRBuilder<> builder(call);
    callRuntime(builder, kBeginCombine, builder.getVoidTy(), {call->getOperand(0)})
        ->setDoesNotThrow();
    call->eraseFromParent();
  }
}

llvm::Function* createSibling(llvm::Function& sibling, llvm::FunctionType* type,
                              const llvm::Twine& name) {
  llvm::Function* function =
      llvm::Function::Create(type, llvm::GlobalValue::InternalLinkage, name, sibling.getParent());
  for (llvm::StringRef attribute : {"target-cpu", "target-features", "tune-cpu", "frame-pointer"})
    if (sibling.hasFnAttribute(attribute)) function->addFnAttr(sibling.getFnAttribute(attribute));
  function->setUWTableKind(llvm::UWTableKind::Async);
  if (const llvm::DISubprogram* source = sibling.getSubprogram()) describeLike(*function, *source);
  llvm::BasicBlock::Create(sibling.getContext(), "entry", function);
  return function;
}

void inlineCall(llvm::CallInst& call) {
  llvm::Function* callee = call.getCalledFunction();
  llvm::InlineFunctionInfo info;
  llvm::InlineFunction(call, info, /*MergeAttributes=*/true);
  if (callee->use_empty() && callee->hasLocalLinkage()) callee->eraseFromParent();
}

}  // namespace ferry::passes::cpu
