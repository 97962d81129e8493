// Takes the calls that the device runtime cannot take as they are: variadic ones, those with
// Fortran's external names, and those through a pointer that may be a host function's. Gives calls
// with packed arguments, with C's names, and through the device's own address of the function.
#include "compiler/passes/gpu/libraries/lower_library_calls.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>

#include "abi/device_services.h"
#include "compiler/passes/common/offload_info.h"
#include "compiler/passes/common/runtime_calls.h"

namespace ferry::passes {
namespace {

// As device/libc/stdio.cpp reads them.
llvm::Value* packArguments(llvm::CallInst& call, unsigned first, llvm::IRBuilder<>& builder) {
  llvm::SmallVector<llvm::Value*> values(llvm::drop_begin(call.args(), first));
  if (values.empty()) return llvm::ConstantPointerNull::get(builder.getPtrTy());
  llvm::SmallVector<llvm::Type*> types;
  for (llvm::Value* value : values) types.push_back(value->getType());
  auto* layout = llvm::StructType::get(call.getContext(), types);
  llvm::Value* packed =
      stackSpace(*call.getFunction(), call.getDataLayout().getTypeAllocSize(layout),
                 llvm::Align(16), "printf");
  for (auto [index, value] : llvm::enumerate(values))
    builder.CreateStore(value, builder.CreateStructGEP(layout, packed, index));
  return packed;
}

bool testsForFailure(const llvm::User& user) {
  const auto* test = llvm::dyn_cast<llvm::ICmpInst>(&user);
  const auto* bound = test ? llvm::dyn_cast<llvm::ConstantInt>(test->getOperand(1)) : nullptr;
  if (!bound) return false;
  return bound->isNegative() ||
         (bound->isZero() && (test->getPredicate() == llvm::ICmpInst::ICMP_SLT ||
                              test->getPredicate() == llvm::ICmpInst::ICMP_SGE));
}

// Follows the result through local variables, and out of a function that returns it.
bool needsCountOfCharacters(llvm::CallInst& print) {
  llvm::SetVector<llvm::Value*> results;
  results.insert(&print);
  for (size_t next = 0; next < results.size(); next++) {
    for (llvm::User* user : results[next]->users()) {
      auto* store = llvm::dyn_cast<llvm::StoreInst>(user);
      llvm::Value* variable = store ? store->getPointerOperand()->stripPointerCasts() : nullptr;
      auto* instruction = llvm::dyn_cast<llvm::Instruction>(user);
      if (llvm::isa_and_nonnull<llvm::AllocaInst>(variable))
        results.insert(variable);
      else if (llvm::isa<llvm::ReturnInst>(user))
        results.insert(instruction->getFunction());
      else if (llvm::isa<llvm::LoadInst, llvm::PHINode, llvm::CastInst>(user) ||
               (instruction && llvm::isa<llvm::Function>(results[next])))
        results.insert(user);
      else if (instruction && !testsForFailure(*user) && !instruction->isLifetimeStartOrEnd())
        return true;
    }
  }
  return false;
}

// For NVIDIA, Clang has turned printf into vprintf.
void refuseCounts(llvm::Module& module, Context& context) {
  for (llvm::StringRef name : {"printf", "fprintf", "vprintf"})
    for (llvm::CallInst* call : runtimeCalls(module, name))
      if (needsCountOfCharacters(*call))
        context.error(locationOf(*call),
                      "on a GPU, printf cannot count what it prints, since the host formats that "
                      "later; ignore its result, or only test it with '< 0'");
}

void lowerPrints(llvm::Module& module, llvm::StringRef name, bool names_stream) {
  for (llvm::CallInst* call : runtimeCalls(module, name)) {
    llvm::IRBuilder<> builder(call);
    llvm::PointerType* pointer = builder.getPtrTy();
    llvm::Value* stream =
        names_stream ? call->getArgOperand(0)
                     : builder.CreateIntToPtr(builder.getInt64(abi::kStandardOutput), pointer);
    llvm::Value* format = builder.CreateAddrSpaceCast(call->getArgOperand(names_stream), pointer);
    llvm::Value* packed = packArguments(*call, names_stream + 1, builder);
    replaceAndErase(*call, callRuntime(builder, "__ferry_print", builder.getInt32Ty(),
                                       {stream, format, packed}));
  }
}

void lowerOutOfRange(llvm::Module& module) {
  for (llvm::CallInst* call : runtimeCalls(module, "_ZSt24__throw_out_of_range_fmtPKcz")) {
    llvm::IRBuilder<> builder(call);
    replaceAndErase(*call, callRuntime(builder, "__ferry_throw_out_of_range", builder.getVoidTy()));
  }
}

// Without omp_lib, Fortran adds an underscore and passes arguments by reference.
void lowerFortranQueries(llvm::Module& module) {
  for (llvm::CallInst* call : runtimeCallsStartingWith(module, "omp_")) {
    llvm::StringRef name = externalCallee(*call);
    if (!name.consume_back("_")) continue;
    llvm::IRBuilder<> builder(call);
    llvm::SmallVector<llvm::Value*> arguments(call->args());
    if (arguments.size() == 1 && !name.ends_with("lock"))
      arguments[0] = builder.CreateLoad(builder.getInt32Ty(), arguments[0]);
    replaceAndErase(*call, callRuntime(builder, name, call->getType(), arguments));
  }
}

}  // namespace

void lowerLibraryCalls(llvm::Module& module, Context& context) {
  refuseCounts(module, context);
  lowerPrints(module, "printf", false);
  lowerPrints(module, "fprintf", true);
  lowerOutOfRange(module);
  lowerFortranQueries(module);
  if (hasIndirectFunctions(module)) translateFunctionPointers(module);
}

}  // namespace ferry::passes
