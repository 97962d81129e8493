#pragma once

#include "compiler/flang/fir/ir.h"
#include "compiler/flang/markers.h"

namespace ferry::flang {

// Gives each call of a marker to `lower`, and then removes it. Each has a subroutine of its own.
inline void lowerMarkers(Unit& unit, std::string_view name,
                         const std::function<void(fir::CallOp)>& lower) {
  auto is_marker = [&](llvm::StringRef symbol) { return symbol.contains(name); };
  std::vector<mlir::func::FuncOp> subroutines;
  for (auto function : unit.module.getOps<mlir::func::FuncOp>())
    if (function.isExternal() && is_marker(function.getName())) subroutines.push_back(function);
  if (subroutines.empty()) return;
  std::vector<fir::CallOp> calls = nested<fir::CallOp>(unit.module);
  std::erase_if(calls, [&](fir::CallOp call) {
    return !call.getCallee() || !is_marker(call.getCallee()->getRootReference());
  });
  for (fir::CallOp call : calls) {
    lower(call);
    call.erase();
  }
  for (mlir::func::FuncOp subroutine : subroutines) unit.symbols.erase(subroutine);
}

// The construct that a marker is about.
template <typename... Ops>
Operation* nextAfter(Operation* marker) {
  while (marker && !isa<Ops...>(marker)) marker = marker->getNextNode();
  if (!marker) internalError("a construct has been parted from its marker");
  return marker;
}

inline int64_t constantOf(Value argument) { return *fir::getIntIfConstant(argument); }

}  // namespace ferry::flang
