#include "compiler/flang/llvm/amd_address_spaces.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>

#include "abi/arch.h"

namespace ferry::flang {
namespace {

constexpr unsigned kGlobalSpace = 1;
constexpr unsigned kPrivateSpace = 5;

void moveGlobal(llvm::GlobalVariable& old) {
  auto* fresh = new llvm::GlobalVariable(*old.getParent(), old.getValueType(), old.isConstant(),
                                         old.getLinkage(),
                                         old.hasInitializer() ? old.getInitializer() : nullptr, "",
                                         &old, old.getThreadLocalMode(), kGlobalSpace);
  fresh->takeName(&old);
  fresh->copyAttributesFrom(&old);
  fresh->setComdat(old.getComdat());
  fresh->copyMetadata(&old, 0);
  old.replaceAllUsesWith(llvm::ConstantExpr::getAddrSpaceCast(fresh, old.getType()));
  old.eraseFromParent();
}

// In place, so that the debug information keeps describing the variable itself.
void moveLocal(llvm::AllocaInst& local) {
  llvm::Type* generic = local.getType();
  local.mutateType(llvm::PointerType::get(local.getContext(), kPrivateSpace));
  auto uses = llvm::to_vector(llvm::make_pointer_range(local.uses()));
  llvm::Value* cast = llvm::IRBuilder<>(local.getNextNode()).CreateAddrSpaceCast(&local, generic);
  for (llvm::Use* use : uses) use->set(cast);
}

void portIntrinsic(llvm::IntrinsicInst& call) {
  llvm::IRBuilder<> builder(&call);
  if (call.getIntrinsicID() == llvm::Intrinsic::stacksave)
    call.replaceAllUsesWith(builder.CreateAddrSpaceCast(builder.CreateStackSave(), call.getType()));
  else if (call.getIntrinsicID() == llvm::Intrinsic::stackrestore)
    builder.CreateStackRestore(
        builder.CreateAddrSpaceCast(call.getArgOperand(0), builder.getPtrTy(kPrivateSpace)));
  else if (!call.isLifetimeStartOrEnd())
    return;
  call.eraseFromParent();
}

void portFunction(llvm::Function& function) {
  if (function.getCallingConv() == llvm::CallingConv::PTX_Kernel)
    function.setCallingConv(llvm::CallingConv::AMDGPU_KERNEL);
  for (llvm::Attribute attribute : function.getAttributes().getFnAttrs())
    if (attribute.isStringAttribute() && attribute.getKindAsString().starts_with("nvvm."))
      function.removeFnAttr(attribute.getKindAsString());
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    if (auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction))
      moveLocal(*local);
    else if (auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction))
      portIntrinsic(*call);
  }
}

llvm::Constant* withField(llvm::Constant* record, unsigned index, llvm::Constant* value) {
  auto* type = llvm::cast<llvm::StructType>(record->getType());
  std::vector<llvm::Constant*> fields(type->getNumElements());
  for (unsigned i = 0; i < fields.size(); i++)
    fields[i] = i == index ? value : record->getAggregateElement(i);
  return llvm::ConstantStruct::get(type, fields);
}

}  // namespace

void portToAmd(llvm::Module& gpu) {
  llvm::Triple triple{std::string(abi::Arch{.isa = abi::Isa::Amdgcn}.triple())};
  gpu.setTargetTriple(triple);
  gpu.setDataLayout(triple.computeDataLayout());
  for (llvm::GlobalVariable& variable : llvm::make_early_inc_range(gpu.globals()))
    if (variable.getAddressSpace() == 0) moveGlobal(variable);
  for (llvm::Function& function : gpu) portFunction(function);
}

void useAmdTeamSize(llvm::Module& gpu) {
  constexpr unsigned kConfigurationField = 0, kMaxThreadsField = 4;
  constexpr uint64_t kNvidiaDefault = 128, kAmdDefault = 256;
  for (llvm::GlobalVariable& environment : gpu.globals()) {
    if (!environment.getName().ends_with("_kernel_environment")) continue;
    llvm::Constant* fields = environment.getInitializer();
    llvm::Constant* configuration = fields->getAggregateElement(kConfigurationField);
    auto* bound =
        llvm::cast<llvm::ConstantInt>(configuration->getAggregateElement(kMaxThreadsField));
    if (!bound->equalsInt(kNvidiaDefault)) continue;
    llvm::Constant* wider = llvm::ConstantInt::get(bound->getType(), kAmdDefault);
    environment.setInitializer(
        withField(fields, kConfigurationField, withField(configuration, kMaxThreadsField, wider)));
  }
}

}  // namespace ferry::flang
