#include "codegen/emit.h"
#include "codegen/machine_code.h"

namespace ferry::codegen {

std::vector<Code> emitSim(llvm::Module& module, passes::Context& context) {
  return {{abi::PayloadKind::SharedObject,
           linkSharedObject(compileToObject(module, context), context)}};
}

}  // namespace ferry::codegen
