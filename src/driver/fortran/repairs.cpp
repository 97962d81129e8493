#include "driver/fortran/repairs.h"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>

#include "driver/fortran/repairs/concurrent_reduce.h"
#include "driver/fortran/repairs/debug_file.h"
#include "driver/fortran/repairs/self_map_bits.h"
#include "driver/fortran/repairs/self_maps.h"
#include "driver/fortran/repairs/shared_variables.h"
#include "driver/fortran/repairs/source_names.h"
#include "support/files.h"

namespace ferry::driver {

void repairFir(const std::filesystem::path& file, Side side, const FortranUnit& unit) {
  fir::Module module(file);
  repairConcurrentReduce(module);
  if (side == Side::Host) markSelfMaps(module, unit.scan);
  repairSourceNames(module, unit.source);
  module.write(file);
}

void repairBitcode(const std::filesystem::path& file, Side side, const FortranUnit& unit) {
  llvm::LLVMContext context;
  llvm::SMDiagnostic problem;
  std::unique_ptr<llvm::Module> module = llvm::parseIRFile(file.string(), problem, context);
  if (!module) fail("cannot read Flang's output: {}", problem.getMessage().str());

  repairDebugFile(*module, unit.source);
  if (side == Side::Device) repairSharedVariables(*module);
  if (side == Side::Host && hasSelfMapClause(unit.scan)) setSelfMapBits(*module);
  if (side == Side::Host && unit.scan.demands("self_maps")) requireSelfMaps(*module);

  std::string bytes;
  llvm::raw_string_ostream stream(bytes);
  llvm::WriteBitcodeToFile(*module, stream);
  writeFile(file, bytes);
}

}  // namespace ferry::driver
