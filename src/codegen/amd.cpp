#include "codegen/emit.h"
#include "codegen/machine_code.h"

namespace ferry::codegen {

std::vector<Code> emitAmd(llvm::Module& module, passes::Context& context) {
  return {{abi::PayloadKind::Hsaco, linkSharedObject(compileToObject(module, context), context)}};
}

}  // namespace ferry::codegen
