// Takes code that gets small temporaries from the device's heap, which is slow, and gives code that
// has them on the stack: see common/blocks_to_stack.h. Some show only once they are inlined, so
// this is done both before the kernels are shaped and after they are optimised.
#include "compiler/passes/gpu/memory/avoid_heap.h"

#include <set>

#include "compiler/passes/common/blocks_to_stack.h"
#include "compiler/passes/common/optimize.h"
#include "compiler/passes/gpu/flatten.h"

namespace ferry::passes {
namespace {

// What malloc and free come to: see device/openmp/heap.h.
constexpr HeapFunctions kDeviceHeap = {"__ferry_heap_allocate", "__ferry_heap_release"};

// The checker needs to see each block come and go.
bool mayMove(const Context& context) {
  return context.options().opt_level != 0 && !context.options().sanitize;
}

// Only those functions are touched, so that one kernel's temporaries change no other's code.
bool moveAndTidy(llvm::Module& module, const HeapFunctions& heap, std::string_view passes,
                 Context& context) {
  bool changed = false;
  for (llvm::Function& function : module) {
    if (!moveBlocksToStack(function, heap)) continue;
    runLlvmPasses(function, context, passes);
    changed = true;
  }
  return changed;
}

void setLinkage(llvm::Module& module, llvm::GlobalValue::LinkageTypes linkage) {
  for (llvm::StringRef name : {kDeviceHeap.allocate, kDeviceHeap.release})
    if (llvm::Function* function = module.getFunction(name)) function->setLinkage(linkage);
}

void remarkOnHeap(llvm::Module& module, const Context& context) {
  llvm::Function* allocate = module.getFunction(kDeviceHeap.allocate);
  if (!allocate) return;
  std::set<std::pair<std::string, uint32_t>> lines;
  for (llvm::User* user : allocate->users())
    if (SourceLocation where = locationOf(*llvm::cast<llvm::Instruction>(user)); where.line != 0)
      lines.emplace(where.file, where.line);
  for (const auto& [file, line] : lines)
    context.missed({file, line},
                   "this may take memory from the device's heap, which is slow: only a temporary "
                   "of a constant size of up to 1 KiB moves to the stack");
}

}  // namespace

void avoidHeap(llvm::Module& module, Context& context) {
  if (!mayMove(context)) return;
  // A procedure that has lost its own temporaries is then known not to free its arguments.
  while (moveAndTidy(module, {}, "sroa,early-cse,instsimplify,simplifycfg", context))
    inferAttributes(module, context);
}

bool willUseHeap(llvm::Function& kernel, const FunctionSet& allocating, Context& context) {
  if (allocating.empty()) return false;
  llvm::Function* trial = copyOf(kernel);
  inlineOutlined(*trial, allocating);
  inlineShortCalls(*trial);
  constexpr int kRounds = 3;  // a descriptor's rank, then its extent, then the size
  for (int round = 0; round < kRounds; round++)
    runLlvmPasses(*trial, context,
                  "sroa,instcombine<no-verify-fixpoint>,gvn,simplifycfg,loop(loop-unroll-full)");
  moveBlocksToStack(*trial);
  bool uses = !callsIn(*trial, "malloc").empty();
  trial->eraseFromParent();
  return uses;
}

void optimizeAndAvoidHeap(llvm::Module& module, Context& context) {
  if (!mayMove(context)) return optimize(module, context);
  setLinkage(module, llvm::GlobalValue::ExternalLinkage);  // or LLVM drops constant parameters
  optimize(module, context);
  moveAndTidy(
      module, kDeviceHeap,
      "instcombine<no-verify-fixpoint>,jump-threading,simplifycfg,sroa,infer-address-spaces,"
      "gvn,dse,adce,sroa,instcombine<no-verify-fixpoint>,simplifycfg",
      context);
  setLinkage(module, llvm::GlobalValue::InternalLinkage);
  runLlvmPasses(module, context, "globaldce");
  remarkOnHeap(module, context);
}

}  // namespace ferry::passes
