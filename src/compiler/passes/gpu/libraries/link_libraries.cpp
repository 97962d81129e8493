// Takes code that calls the device runtime, and adds the definitions that it needs from src/device.
// They come late and as bitcode, so that each is inlined and a kernel pays only for what it uses.
#include "compiler/passes/gpu/libraries/link_libraries.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/Instructions.h>

#include "compiler/passes/common/editing.h"
#include "compiler/passes/common/link_bitcode.h"
#include "compiler/passes/common/optimize.h"

namespace ferry::passes {
namespace {

// A library's string attributes describe the processor and the flags that it was built with.
void fitToProgram(llvm::Function& function, const llvm::Function* kernel) {
  llvm::AttributeMask stale;
  for (llvm::Attribute attribute : function.getAttributes().getFnAttrs())
    if (attribute.isStringAttribute()) stale.addAttribute(attribute);
  function.removeFnAttrs(stale);
  for (llvm::StringRef name : {"target-cpu", "target-features"})
    if (kernel && kernel->hasFnAttribute(name)) function.addFnAttr(kernel->getFnAttribute(name));
  if (!function.hasFnAttribute(llvm::Attribute::NoInline))
    function.addFnAttr(llvm::Attribute::AlwaysInline);
}

// LLVM, ptxas and the simulator's loader each have their own idea of names like malloc.
void renameIfStandard(llvm::Function& function) {
  if (!function.getName().starts_with("_")) function.setName("__ferry_" + function.getName().str());
}

}  // namespace

void linkGpuLibrary(llvm::Module& module, Context& context, const std::filesystem::path& library) {
  llvm::StringSet<> defined_before;
  for (const llvm::Function& function : module)
    if (!function.isDeclaration()) defined_before.insert(function.getName());
  linkBitcode(module, library);
  std::vector<llvm::Function*> kernels = context.kernelFunctions(module);
  for (llvm::Function& function : module) {
    if (function.isDeclaration() || defined_before.contains(function.getName())) continue;
    fitToProgram(function, kernels.empty() ? nullptr : kernels.front());
    renameIfStandard(function);
  }
}

void linkDeviceRuntime(llvm::Module& module, Context& context) {
  runLlvmPasses(module, context, "globaldce");
  // Inlining splits a block at each call.
  for (llvm::Function& function : module)
    if (!function.isDeclaration()) gatherLocals(function);
  const abi::Arch& arch = context.arch();
  const char* library = arch.isa == abi::Isa::Nvptx ? "devicert-nvptx.bc"
                        : arch.isRadeon()           ? "devicert-radeon.bc"
                                                    : "devicert-amdgcn.bc";
  linkGpuLibrary(module, context, context.options().resource_dir / library);
}

}  // namespace ferry::passes
