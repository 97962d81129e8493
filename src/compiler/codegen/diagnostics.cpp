#include "compiler/codegen/diagnostics.h"

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>

namespace ferry::codegen {
namespace {

// LLVM reports through a callback, and cannot be unwound through.
void collectDiagnostic(const llvm::DiagnosticInfo* diagnostic, void* opaque) {
  if (diagnostic->getSeverity() != llvm::DS_Error) return;
  auto& context = *static_cast<passes::Context*>(opaque);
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
