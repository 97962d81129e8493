#include "compiler/flang/fir/maps/used_components.h"

namespace ferry::flang {
namespace {

bool addUse(Operation* user, UsedComponents& used) {
  if (auto part = dyn_cast<hlfir::DesignateOp>(user); part && part.getComponent()) {
    used[part.getComponent()->getValue()].push_back(part);
    return true;
  }
  auto load = dyn_cast<fir::LoadOp>(user);
  return (isa<hlfir::DeclareOp, fir::BoxAddrOp>(user) || (load && isDescriptor(load.getType()))) &&
         llvm::all_of(user->getUsers(), [&](Operation* next) { return addUse(next, used); });
}

}  // namespace

std::optional<UsedComponents> usedComponentsOf(const Values& variable) {
  UsedComponents used;
  for (Value value : variable)
    if (!isa<fir::RecordType>(valueType(value.getType())) ||
        !llvm::all_of(value.getUsers(), [&](Operation* user) { return addUse(user, used); }))
      return std::nullopt;
  return used;
}

std::optional<UsedComponents> usedComponentsOf(Value argument, omp::TargetOp target) {
  std::optional<UsedComponents> used = usedComponentsOf({argument});
  hlfir::DeclareOp outside = variableOf(mapOf(argument));
  if (!used || !outside || attributesOf(outside).isOptional()) return std::nullopt;
  llvm::SetVector<Operation*> on_host = hostEvaluationOf(target);
  for (Operation* user : outside->getUsers())
    if (on_host.contains(user) && !addUse(user, *used)) return std::nullopt;
  return used;
}

}  // namespace ferry::flang
