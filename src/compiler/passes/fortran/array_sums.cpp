// Takes the calls with which a kernel's teams begin to sum or multiply an array, and gives each its
// table in shared memory and its totals. Only the link knows how many arrays share a kernel's room.
// The call that begins a real array ends with the host's count of its elements, which is a
// parameter of the kernel.
#include "compiler/passes/fortran/array_sums.h"

#include "abi/reduction.h"
#include "compiler/passes/gpu/ir_tools.h"
#include "compiler/passes/gpu/shapes/arrays/sum_memory.h"

namespace ferry::passes {
namespace {

constexpr unsigned kHostCount = 4;  // an operand of the call that begins an array

void place(llvm::CallInst& begin, const std::string& callee, uint32_t table_bytes,
           abi::KernelInfo& info) {
  llvm::IRBuilder<> builder(&begin);
  std::vector<llvm::Value*> arguments(begin.arg_begin(), begin.arg_begin() + kHostCount);
  arguments.push_back(
      addShared(*begin.getModule(),
                llvm::ArrayType::get(builder.getInt8Ty(), abi::kArrayStateBytes + table_bytes),
                llvm::Align(sizeof(uint64_t)), "table"));
  arguments.push_back(builder.getInt32(table_bytes));
  if (begin.arg_size() > kHostCount) {
    llvm::Argument* count = parameterBehind(begin.getArgOperand(kHostCount));
    if (!count) internalError("the size of a reduction array is not a parameter of its kernel");
    arguments.push_back(reserveSums(builder, info, *count));
    arguments.push_back(begin.getArgOperand(kHostCount));
  }
  replaceAndErase(begin, callRuntime(builder, callee, begin.getType(), arguments));
}

}  // namespace

void placeArraySums(llvm::Module& module, Context& context) {
  std::string prefix = (kTeamsArray + "begin_").str();
  for (llvm::Function* kernel : context.kernelFunctions(module)) {
    std::vector<llvm::CallInst*> begins = callsIn(*kernel, prefix);
    for (llvm::CallInst* begin : begins)
      place(*begin, (kTeamsArray + "place_" + externalCallee(*begin).substr(prefix.size())).str(),
            llvm::alignDown(abi::kLargestTableBytes / begins.size(), abi::kSumBytes),
            context.info(*kernel));
  }
  for (llvm::Function& function : module)
    if (function.getName().starts_with(kTeamsArray) || function.getName().starts_with(kRegionArray))
      function.setConvergent();
}

}  // namespace ferry::passes
