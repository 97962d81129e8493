#include "passes/common/link_bitcode.h"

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

}  // namespace ferry::passes
