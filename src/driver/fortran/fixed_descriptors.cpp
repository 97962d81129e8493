#include "driver/fortran/fixed_descriptors.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>

#include <algorithm>

#include "driver/fortran/fir/openmp.h"
#include "driver/fortran/fir/types.h"
#include "passes/common/runtime_calls.h"
#include "passes/fortran/descriptor_arguments.h"

namespace ferry::driver {
namespace {

using fir::Op;
using fir::Value;

// A function takes its address either way, but FIR has no conversion between the two.
struct Marker {
  const char* name;
  const char* type;
};
constexpr Marker kForBox = {"__ferry_fixed_box", "!fir.box<none>"};
constexpr Marker kForReference = {"__ferry_fixed_reference", "!fir.ref<i8>"};

// An optional allocatable may have no descriptor at all.
bool isOnlyLoaded(Value reference) {
  return std::ranges::all_of(reference.users(), [](Op user) {
    if (!user.is("hlfir.declare")) return user.is("fir.load");
    return user.attribute("fortran_attrs").find("optional") == std::string::npos &&
           std::ranges::all_of(user.results(), isOnlyLoaded);
  });
}

// Other types have more in their descriptors, or a mapper that maps their data.
bool isFixedDescriptor(Value argument) {
  std::string type = argument.type();
  Op map = fir::targetOperandOf(argument).definition();
  if (!map.is("omp.map.info") || !fir::hasMapFlag(map, "always") || !fir::hasMapFlag(map, "to") ||
      fir::rankOf(type) == 0 || type.find("volatile") != std::string::npos ||
      !fir::isNumeric(fir::elementType(type)) || fir::elementType(type) == "none")
    return false;
  if (std::ranges::any_of(map.result().users(), [](Op user) { return user.is("omp.map.info"); }))
    return false;  // it is a component
  return type.starts_with("!fir.box<") ||
         (type.starts_with("!fir.ref<!fir.box<") && isOnlyLoaded(argument));
}

void mark(const fir::Module& module, Op target, Value descriptor) {
  Marker marker = fir::isDescriptorReference(descriptor.type()) ? kForReference : kForBox;
  fir::Builder builder(target.body().ops().front());
  Value rank = builder.integer(static_cast<int64_t>(fir::rankOf(descriptor.type())), "i64");
  builder.call(module, marker.name, {builder.convert(descriptor, marker.type), rank});
}

}  // namespace

void markFixedDescriptors(const fir::Module& gpu) {
  for (Op target : gpu.root().nested("omp.target"))
    for (fir::TargetSegment segment : {fir::kTargetHasDeviceAddr, fir::kTargetMaps})
      for (Value argument : fir::targetArguments(target, segment))
        if (!argument.users().empty() && isFixedDescriptor(argument)) mark(gpu, target, argument);
}

void labelFixedDescriptors(llvm::Module& module) {
  for (Marker marker : {kForBox, kForReference}) {
    llvm::Function* function = module.getFunction(marker.name);
    if (!function) continue;
    for (llvm::User* user : llvm::make_early_inc_range(function->users())) {
      auto* call = llvm::cast<llvm::CallInst>(user);
      uint64_t rank = llvm::cast<llvm::ConstantInt>(call->getArgOperand(1))->getZExtValue();
      if (llvm::Argument* parameter = passes::parameterBehind(call->getArgOperand(0)))
        parameter->addAttr(llvm::Attribute::get(module.getContext(), passes::kFixedDescriptorRank,
                                                std::to_string(rank)));
      call->eraseFromParent();
    }
    function->eraseFromParent();
  }
}

}  // namespace ferry::driver
