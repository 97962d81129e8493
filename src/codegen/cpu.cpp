#include "codegen/emit.h"
#include "codegen/machine_code.h"
#include "passes/cpu/system_libraries.h"

namespace ferry::codegen {

std::vector<Code> emitCpu(llvm::Module& module, passes::Context& context) {
  // The host has functions and variables of the same names, which must not take the image's place.
  std::vector<std::string> arguments = {"-Bsymbolic", "--eh-frame-hdr", "--as-needed"};
  for (const std::filesystem::path& library : passes::cpu::callableLibraries(context.options()))
    arguments.push_back(library);
  return {{abi::PayloadKind::SharedObject,
           linkSharedObject(compileToObject(module, context), context, arguments)}};
}

}  // namespace ferry::codegen
