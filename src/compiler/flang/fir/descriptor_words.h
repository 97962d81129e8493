// Single words of a descriptor in memory. Flang would tell LLVM that an ordinary load or store of
// one cannot touch a descriptor, so these go through LLVM's own operations.
#pragma once

#include <mlir/Dialect/LLVMIR/LLVMDialect.h>

#include "compiler/flang/fir/ir.h"

namespace ferry::flang {

inline Value untyped(Builder& builder, Value address) {
  return builder.convert(address, builder.getType<mlir::LLVM::LLVMPointerType>());
}

inline Value loadWord(Builder& builder, Value address) {
  return builder.make<mlir::LLVM::LoadOp>(builder.getI64Type(), untyped(builder, address));
}

inline void storeWord(Builder& builder, Value word, Value address) {
  builder.make<mlir::LLVM::StoreOp>(word, untyped(builder, address));
}

}  // namespace ferry::flang
