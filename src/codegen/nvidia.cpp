#include "codegen/emit.h"
#include "codegen/machine_code.h"

namespace ferry::codegen {

std::vector<Code> emitNvidia(llvm::Module& module, passes::Context& context) {
  return {{abi::PayloadKind::Ptx, compileToAssembly(module, context)}};
}

}  // namespace ferry::codegen
