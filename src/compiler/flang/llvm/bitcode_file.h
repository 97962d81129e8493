#pragma once

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>

#include "support/error.h"
#include "support/files.h"

namespace ferry::flang {

inline std::unique_ptr<llvm::Module> readBitcode(const std::filesystem::path& file,
                                                 llvm::LLVMContext& context) {
  llvm::SMDiagnostic problem;
  std::unique_ptr<llvm::Module> module = llvm::parseIRFile(file.string(), problem, context);
  if (!module) fail("cannot read '{}': {}", file.string(), problem.getMessage().str());
  return module;
}

inline void writeBitcode(const llvm::Module& module, const std::filesystem::path& file) {
  std::string bytes;
  llvm::raw_string_ostream stream(bytes);
  llvm::WriteBitcodeToFile(module, stream);
  writeFile(file, bytes);
}

}  // namespace ferry::flang
