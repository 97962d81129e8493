// The front ends hand a region the addresses of the variables that it shares, and Flang hands it
// those in a structure. Each use is then a load, which any store or barrier may seem to change.
// This pass takes forks that capture the address of a small local variable which the region only
// reads, and makes them capture its value.
#include "compiler/passes/cpu/blocks/captures_by_value.h"

#include "compiler/passes/common/optimize.h"
#include "compiler/passes/cpu/regions/constructs.h"

namespace ferry::passes::cpu {
namespace {

constexpr unsigned kUnusedParameters = 2;  // see Fork
constexpr unsigned kMostRounds = 6, kDeepestRegion = 3;

enum class Usage { Read, Written, Unknown };

// `depth` counts the regions entered, of which a recursive function has no end.
Usage usageOf(const llvm::Value& address, unsigned depth = 0);

Usage usageOf(const llvm::Use& use, unsigned depth = 0) {
  auto* user = llvm::cast<llvm::Instruction>(use.getUser());
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(user))
    return load->isSimple() ? Usage::Read : Usage::Written;
  if (llvm::isa<llvm::StoreInst>(user))
    return use.getOperandNo() == llvm::StoreInst::getPointerOperandIndex() ? Usage::Written
                                                                           : Usage::Unknown;
  if (llvm::isa<llvm::GetElementPtrInst>(user)) return usageOf(*user, depth);
  if (user->isLifetimeStartOrEnd()) return Usage::Written;
  std::optional<Fork> fork = Fork::of(*user);
  if (!fork || depth == kDeepestRegion) return Usage::Unknown;
  return usageOf(fork->parameterFor(use), depth + 1);
}

Usage usageOf(const llvm::Value& address, unsigned depth) {
  Usage most = Usage::Read;
  for (const llvm::Use& use : address.uses()) most = std::max(most, usageOf(use, depth));
  return most;
}

// The parts of a scalar or of a structure of scalars; none for anything else.
llvm::SmallVector<llvm::Type*> fieldsOf(llvm::Type* type) {
  llvm::SmallVector<llvm::Type*> fields = {type};
  if (type->isStructTy()) fields.assign(type->subtype_begin(), type->subtype_end());
  if (llvm::any_of(fields, [](llvm::Type* field) { return field->isAggregateType(); })) return {};
  return fields;
}

// Null unless the capture can be passed by value.
llvm::AllocaInst* constantVariable(const Fork& fork, llvm::Value* capture) {
  auto* variable = llvm::dyn_cast<llvm::AllocaInst>(capture);
  if (!variable || variable->isArrayAllocation() || usageOf(*variable) == Usage::Unknown)
    return nullptr;
  // Copying a union by the fields of one member would lose the bytes between them.
  auto* structure = llvm::dyn_cast<llvm::StructType>(variable->getAllocatedType());
  if ((structure && !structure->isLiteral()) || fieldsOf(variable->getAllocatedType()).empty())
    return nullptr;
  for (const llvm::Use& use : variable->uses())
    if (use.getUser() == &fork.call() && usageOf(use) != Usage::Read) return nullptr;
  return variable;
}

llvm::Value* fieldAddress(llvm::IRBuilder<>& builder, llvm::AllocaInst& variable, unsigned index) {
  llvm::Type* type = variable.getAllocatedType();
  return type->isStructTy() ? builder.CreateStructGEP(type, &variable, index) : &variable;
}

// The new region puts each value into a variable of its own, which soon folds away.
bool passByValue(const Fork& fork, Context& context) {
  llvm::SmallVector<llvm::Value*> captures = fork.captures(), values;
  llvm::SmallVector<llvm::AllocaInst*> variables;
  for (llvm::Value* capture : captures) variables.push_back(constantVariable(fork, capture));
  if (llvm::all_of(variables, std::logical_not())) return false;

  llvm::IRBuilder<> caller(&fork.call());
  llvm::SmallVector<llvm::Type*> types(kUnusedParameters, caller.getPtrTy());
  for (auto [capture, variable] : llvm::zip(captures, variables)) {
    if (!variable) {
      values.push_back(capture);
      continue;
    }
    for (auto [index, type] : llvm::enumerate(fieldsOf(variable->getAllocatedType())))
      values.push_back(caller.CreateLoad(type, fieldAddress(caller, *variable, index)));
  }
  for (llvm::Value* value : values) types.push_back(value->getType());

  llvm::Function& old_region = fork.region();
  llvm::Function& region = *createSibling(
      old_region, llvm::FunctionType::get(caller.getVoidTy(), types, false), old_region.getName());
  llvm::IRBuilder<> builder(&region.getEntryBlock());
  llvm::Argument* parameter = region.arg_begin() + kUnusedParameters;
  for (auto [capture, variable] : llvm::zip(captures, variables)) {
    if (!variable) {
      capture = parameter++;
      continue;
    }
    auto* copy = llvm::cast<llvm::AllocaInst>(variable->clone());
    capture = builder.Insert(copy);
    for (unsigned index = 0; index < fieldsOf(copy->getAllocatedType()).size(); index++)
      builder.CreateStore(parameter++, fieldAddress(builder, *copy, index));
  }
  llvm::CallInst* call = callRegion(builder, old_region, captures);
  builder.CreateRetVoid();

  llvm::Function& parent = *fork.call().getFunction();
  Fork::create(caller, fork.level(), region, fork.count(), fork.threadLimit(), values);
  fork.call().eraseFromParent();
  inlineCall(*call);
  for (llvm::Function* function : {&region, &parent}) runLlvmPasses(*function, context, "sroa");
  return true;
}

// Regions that lie inside come first.
bool passByValueIn(llvm::Function& function, Context& context, unsigned depth = 0) {
  bool changed = false;
  if (function.hasOptNone() || depth > 1) return false;
  for (const Fork& fork : Fork::in(function)) {
    if (fork.region().hasOptNone() || !fork.region().hasOneUse()) continue;
    changed |= passByValueIn(fork.region(), context, depth + 1);
    changed |= passByValue(fork, context);
  }
  return changed;
}

}  // namespace

// One round takes a structure apart, and the next finds the variables whose addresses were in it.
void passCapturesByValue(llvm::Module& module, Context& context) {
  for (llvm::Function* kernel : context.kernelFunctions(module))
    for (unsigned round = 0; round < kMostRounds && passByValueIn(*kernel, context);) round++;
}

}  // namespace ferry::passes::cpu
