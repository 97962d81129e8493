// The device on which a data directive acts.
#pragma once

#include "compiler/flang/fir/maps/steps.h"

namespace ferry::flang {

// Computed just before the directive. It is the host when the `if` clause is false.
template <typename Directive>
Value deviceOf(Directive directive) {
  Builder builder(directive);
  Value device = directive.getDevice()
                     ? builder.convert(directive.getDevice(), builder.getI64Type())
                     : builder.integer(abi::kDefaultDevice, 64);
  if (!directive.getIfExpr()) return device;
  return builder.select(directive.getIfExpr(), device, builder.integer(abi::kHostDevice, 64));
}

}  // namespace ferry::flang
