// Takes optimised code that shares a device with the images of other binaries, and a list of the
// functions that their kernels may point it to. Gives code that stores a number in place of each
// function's address, and that calls its own copy of the function with that number.
//
// On a GPU, a function expects the registers and the shared memory of its own image's kernels. So
// an object that one binary's kernel makes must not lead another's to the first one's code.
#include "compiler/passes/gpu/libraries/number_functions.h"

#include <llvm/Support/xxhash.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "compiler/passes/common/extract_part.h"
#include "compiler/passes/common/optimize.h"
#include "compiler/passes/common/runtime_calls.h"
#include "compiler/passes/gpu/libraries/check_gpu_support.h"
#include "compiler/passes/openmp/regions.h"

namespace ferry::passes {
namespace {

// Pairs of a number and a function. The first has the function that reports an unknown number.
constexpr llvm::StringLiteral kList = "ferry.numbered";

using Numbered = llvm::MapVector<llvm::Function*, uint64_t>;

Numbered takeList(llvm::GlobalVariable& list) {
  Numbered listed;
  for (llvm::Value* operand : list.getInitializer()->operand_values()) {
    auto* pair = llvm::cast<llvm::Constant>(operand);
    listed[llvm::cast<llvm::Function>(pair->getOperand(1))] =
        llvm::cast<llvm::ConstantInt>(pair->getOperand(0))->getZExtValue();
  }
  llvm::removeFromUsedLists(*list.getParent(), [&](llvm::Constant* used) { return used == &list; });
  list.removeDeadConstantUsers();
  list.eraseFromParent();
  for (llvm::Function* function : llvm::make_first_range(listed))
    function->removeDeadConstantUsers();
  return listed;
}

bool isCalled(const llvm::Use& use) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(use.getUser());
  return call && call->isCallee(&use);
}

// A library's function may need what only the program defines.
bool canRunHere(llvm::Function& function, const Context& context) {
  return llvm::none_of(symbolsUsedBy(function, [](llvm::GlobalValue&) { return true; }),
                       [&](const auto& used) { return isMissingOnGpu(*used.first, context); });
}

llvm::Function* createLookup(const Numbered& numbered, llvm::Function& report) {
  llvm::IRBuilder<> builder(report.getContext());
  llvm::Function* lookup =
      createHelper(report, llvm::FunctionType::get(builder.getPtrTy(), builder.getInt64Ty(), false),
                   "function_with_number");
  lookup->removeFnAttr(llvm::Attribute::AlwaysInline);
  auto start_block = [&] {
    builder.SetInsertPoint(llvm::BasicBlock::Create(builder.getContext(), "", lookup));
    return builder.GetInsertBlock();
  };
  llvm::BasicBlock* unknown = start_block();
  std::vector<llvm::Value*> unused;
  for (llvm::Argument& parameter : report.args())
    unused.push_back(llvm::Constant::getNullValue(parameter.getType()));
  builder.CreateCall(&report, unused)->setCallingConv(report.getCallingConv());
  builder.CreateUnreachable();

  builder.SetInsertPoint(&lookup->getEntryBlock());
  llvm::SwitchInst* choice = builder.CreateSwitch(lookup->getArg(0), unknown);
  for (auto [function, number] : numbered) {
    choice->addCase(builder.getInt64(number), start_block());
    builder.CreateRet(function);
  }
  return lookup;
}

}  // namespace

// It is no address on any GPU, and even, as C++ needs a member function's to be.
uint64_t functionNumber(llvm::StringRef key) {
  return (llvm::xxh3_64bits(key) >> 2 & ~uint64_t{15}) | uint64_t{1} << 62;
}

void listNumberedFunctions(llvm::Module& module,
                           const std::map<uint64_t, llvm::Function*>& listed) {
  llvm::IRBuilder<> builder(module.getContext());
  auto pair = [&](uint64_t number, llvm::Value* function) {
    return llvm::ConstantStruct::getAnon(
        {builder.getInt64(number), llvm::cast<llvm::Constant>(function)});
  };
  std::vector<llvm::Constant*> pairs = {pair(
      0, module.getOrInsertFunction("__ferry_unknown_function", builder.getVoidTy()).getCallee())};
  for (auto [number, function] : listed) pairs.push_back(pair(number, function));
  auto* type = llvm::ArrayType::get(pairs.front()->getType(), pairs.size());
  llvm::appendToCompilerUsed(
      module, new llvm::GlobalVariable(module, type, true, llvm::GlobalValue::InternalLinkage,
                                       llvm::ConstantArray::get(type, pairs), kList));
}

void numberFunctions(llvm::Module& module, Context& context) {
  llvm::GlobalVariable* list = module.getNamedGlobal(kList);
  if (!list) return;
  Numbered numbered = takeList(*list);
  llvm::Function& report = *numbered.front().first;
  numbered.remove_if([&](const auto& entry) {
    return entry.first == &report ||
           (entry.first->use_empty() && !canRunHere(*entry.first, context));
  });

  std::vector<llvm::CallBase*> calls;
  for (llvm::Function& function : module) {
    // Such as the body of a task, which never leaves its kernel.
    if (!function.isDeclaration() && !openmp::isKernel(function) &&
        function.hasAddressTaken(nullptr, false, true, /*IgnoreLLVMUsed=*/true))
      numbered.try_emplace(&function, functionNumber(("own " + function.getName()).str()));
    llvm::copy_if(instructionsIn<llvm::CallBase>(function), std::back_inserter(calls),
                  [](llvm::CallBase* call) { return call->isIndirectCall(); });
  }
  llvm::removeFromUsedLists(module, [&](llvm::Constant* used) {
    return numbered.contains(llvm::dyn_cast<llvm::Function>(used));
  });
  llvm::IRBuilder<> builder(module.getContext());
  for (auto [function, number] : numbered)
    function->replaceUsesWithIf(
        llvm::ConstantExpr::getIntToPtr(builder.getInt64(number), function->getType()),
        [](llvm::Use& use) { return !isCalled(use); });

  llvm::Function* lookup = createLookup(numbered, report);
  for (llvm::CallBase* call : calls) {
    builder.SetInsertPoint(call);
    llvm::Value* number = builder.CreatePtrToInt(call->getCalledOperand(), builder.getInt64Ty());
    call->setCalledOperand(builder.CreateCall(lookup, number));
    call->setMetadata(llvm::LLVMContext::MD_callees, nullptr);
  }
  runLlvmPasses(module, context, "globaldce");
}

}  // namespace ferry::passes
