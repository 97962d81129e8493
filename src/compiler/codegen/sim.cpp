#include "compiler/codegen/emit.h"
#include "compiler/codegen/machine_code.h"
#include "compiler/passes/cpu/image/system_libraries.h"

namespace ferry::codegen {

// Besides math, the code generator calls memcpy and helpers for halves and 128-bit integers.
std::vector<Code> emitSim(llvm::Module& module, passes::Context& context) {
  std::vector<std::string> arguments = {"--no-undefined", "--eh-frame-hdr", "-Bsymbolic",
                                        "--as-needed"};
  llvm::append_range(arguments, passes::cpu::systemLibraries(context.options()));
  return {{abi::PayloadKind::SharedObject,
           linkSharedObject(compileToObject(module, context), context, arguments)}};
}

}  // namespace ferry::codegen
