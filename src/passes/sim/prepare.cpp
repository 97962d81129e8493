#include "passes/sim/prepare.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/IPO/ExpandVariadics.h>

#include "passes/common/check_undefined.h"
#include "passes/sim/builder.h"

namespace ferry::passes::sim {
namespace {

// The host's libm stands in for the vendor's math library. dlsym() would find libc through it too.
bool isInLibm(llvm::StringRef name) {
  static void* libm = dlopen(LIBM_SO, RTLD_LAZY);
  void* symbol = dlsym(libm, name.str().c_str());
  Dl_info owner;
  return symbol && dladdr(symbol, &owner) && llvm::StringRef(owner.dli_fname).ends_with(LIBM_SO);
}

bool isSupplied(const llvm::GlobalValue& symbol) {
  if (llvm::isa<llvm::Function>(symbol)) return isInLibm(symbol.getName());
  return symbol.getAddressSpace() == kSharedSpace;  // dynamic shared memory
}

// A local is fixed in the frame only while it is in the entry block, which other passes split.
void hoistLocals(llvm::Function& function) {
  llvm::BasicBlock& entry = function.getEntryBlock();
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(entry)) {
    auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (local && local->isStaticAlloca() && local != &entry.front())
      local->moveBefore(entry.begin());
  }
}

}  // namespace

void prepare(llvm::Module& module, Context& context) {
  checkUndefined(module, context, isSupplied);
  // A GPU's va_list is a plain pointer, which x86's calling convention would not fill.
  llvm::ModuleAnalysisManager analyses;
  llvm::ExpandVariadicsPass(llvm::ExpandVariadicsMode::Lowering).run(module, analyses);
  for (llvm::Function& function : module)
    if (!function.isDeclaration()) hoistLocals(function);
}

}  // namespace ferry::passes::sim
