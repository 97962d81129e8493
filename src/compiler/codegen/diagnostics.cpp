#include "compiler/codegen/diagnostics.h"

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>

#include <algorithm>

namespace ferry::codegen {
namespace {

// A thread's stack or a team's shared memory is too large.
void reportLimit(const llvm::DiagnosticInfoResourceLimit& limit, passes::Context& context) {
  const llvm::Function& function = limit.getFunction();
  auto kernel =
      std::ranges::find(context.kernels(), function.getName().str(), &abi::KernelInfo::name);
  bool is_kernel = kernel != context.kernels().end();
  bool stack = limit.getKind() == llvm::DK_StackSize;
  context.error(
      is_kernel ? passes::locationOf(*kernel) : passes::locationOf(function.front().front()),
      fmt::format("this {} needs {} bytes of {}, and {} allows {}; make its large {} arrays "
                  "smaller, or map them or take them from the heap",
                  is_kernel ? "target region" : "function", limit.getResourceSize(),
                  stack ? "stack for each thread" : "shared memory for each team",
                  context.arch().name(), limit.getResourceLimit(),
                  stack ? "local, private or reduced" : "team-wide"));
}

// LLVM reports through a callback, and cannot be unwound through.
void collectDiagnostic(const llvm::DiagnosticInfo* diagnostic, void* opaque) {
  if (diagnostic->getSeverity() != llvm::DS_Error) return;
  auto& context = *static_cast<passes::Context*>(opaque);
  if (const auto* limit = llvm::dyn_cast<llvm::DiagnosticInfoResourceLimit>(diagnostic))
    if (limit->getKind() == llvm::DK_StackSize ||
        llvm::StringRef(limit->getResourceName()) == "local memory")
      return reportLimit(*limit, context);
  SourceLocation where;
  std::string message;
  if (const auto* unsupported = llvm::dyn_cast<llvm::DiagnosticInfoUnsupported>(diagnostic)) {
    message = unsupported->getMessage().str();
    llvm::DiagnosticLocation place = unsupported->getLocation();
    if (place.isValid())
      where = {place.getRelativePath().str(), place.getLine(), place.getColumn()};
  } else {
    llvm::raw_string_ostream stream(message);
    llvm::DiagnosticPrinterRawOStream printer(stream);
    diagnostic->print(printer);
  }
  context.error(where, fmt::format("cannot build for {}: {}", context.arch().name(), message));
}

}  // namespace

void collectDiagnostics(llvm::LLVMContext& from, passes::Context& context) {
  from.setDiagnosticHandlerCallBack(collectDiagnostic, &context);
}

}  // namespace ferry::codegen
