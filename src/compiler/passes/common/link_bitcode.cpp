#include "compiler/passes/common/link_bitcode.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Transforms/IPO/Internalize.h>

namespace ferry::passes {

void linkBitcode(llvm::Module& module, const std::filesystem::path& library) {
  llvm::SMDiagnostic problem;
  std::unique_ptr<llvm::Module> source =
      llvm::getLazyIRFileModule(library.string(), problem, module.getContext());
  if (!source)
    fail("cannot read the device library '{}': {}; reinstall it", library.string(),
         problem.getMessage().str());
  // Vendors build one library for many processors and spell the triple in their own way.
  source->setTargetTriple(module.getTargetTriple());
  source->setDataLayout(module.getDataLayout());

  auto hide = [](llvm::Module& linked, const llvm::StringSet<>& added) {
    llvm::internalizeModule(
        linked, [&](const llvm::GlobalValue& value) { return !added.contains(value.getName()); });
  };
  if (llvm::Linker::linkModules(module, std::move(source), llvm::Linker::LinkOnlyNeeded, hide))
    fail("cannot link the device library '{}'; reinstall it", library.string());
}

void linkPortableBitcode(llvm::Module& module, const std::filesystem::path& library) {
  llvm::DenseSet<const llvm::Function*> own;
  for (const llvm::Function& function : module)
    if (!function.isDeclaration()) own.insert(&function);
  linkBitcode(module, library);
  for (llvm::Function& function : module) {
    if (own.contains(&function)) continue;
    for (const char* mark : {"target-cpu", "target-features", "tune-cpu", "no-builtins"})
      function.removeFnAttr(mark);
  }
}

}  // namespace ferry::passes
