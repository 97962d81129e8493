#include "driver/fortran/repairs/debug_file.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

#include <filesystem>

namespace ferry::driver {

void repairDebugFile(llvm::Module& module, const std::string& source) {
  module.setSourceFileName(source);
  llvm::NamedMDNode* units = module.getNamedMetadata("llvm.dbg.cu");
  if (!units) return;
  llvm::LLVMContext& context = module.getContext();
  for (llvm::MDNode* unit : units->operands()) {
    // In place, since the descriptions of variables and types share this node.
    llvm::DIFile* file = llvm::cast<llvm::DICompileUnit>(unit)->getFile();
    file->replaceOperandWith(0, llvm::MDString::get(context, source));
    file->replaceOperandWith(1,
                             llvm::MDString::get(context, std::filesystem::current_path().c_str()));
  }
}

}  // namespace ferry::driver
