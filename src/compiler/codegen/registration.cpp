#include "compiler/codegen/registration.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "abi/sharing.h"
#include "compiler/codegen/machine_code.h"

namespace ferry::codegen {
namespace {

constexpr int kConstructorPriority = 101;  // the first that is not the system's

llvm::GlobalVariable* define(llvm::Module& module, llvm::Constant* value, llvm::StringRef name) {
  return new llvm::GlobalVariable(module, value->getType(), true,
                                  llvm::GlobalValue::InternalLinkage, value, name);
}

// A symbol of this executable or library, which the linker or the C library's start files define.
llvm::Constant* linkerSymbol(llvm::Module& module, llvm::StringRef name) {
  auto* symbol = new llvm::GlobalVariable(module, llvm::Type::getInt8Ty(module.getContext()), true,
                                          llvm::GlobalValue::ExternalLinkage, nullptr, name);
  symbol->setVisibility(llvm::GlobalValue::HiddenVisibility);
  return symbol;
}

llvm::GlobalVariable* defineBytes(llvm::Module& module, std::string_view bytes,
                                  std::string_view section) {
  llvm::GlobalVariable* variable =
      define(module, llvm::ConstantDataArray::getString(module.getContext(), bytes, false), "");
  variable->setSection(section);
  return variable;
}

llvm::Constant* defineTable(llvm::Module& module, llvm::ArrayRef<llvm::Constant*> records) {
  if (records.empty())
    return llvm::ConstantPointerNull::get(llvm::PointerType::getUnqual(module.getContext()));
  auto* type = llvm::ArrayType::get(records.front()->getType(), records.size());
  return define(module, llvm::ConstantArray::get(type, records), "ferry.table");
}

// A __tgt_bin_desc.
llvm::Constant* describeImages(llvm::Module& module, std::span<const LinkedImage> images) {
  llvm::IRBuilder<> builder(module.getContext());
  // The section's bounds exist only if the section does.
  module.appendModuleInlineAsm(".pushsection llvm_offload_entries,\"awR\",@progbits\n.popsection");
  llvm::Constant* first_entry = linkerSymbol(module, "__start_llvm_offload_entries");
  llvm::Constant* last_entry = linkerSymbol(module, "__stop_llvm_offload_entries");

  std::vector<llvm::Constant*> records;
  for (const LinkedImage& linked : images) {
    const std::string& image = linked.image;
    llvm::GlobalVariable* start = defineBytes(module, image, abi::kImageSection);
    start->setAlignment(llvm::Align(abi::kImageAlignment));
    llvm::Constant* end = llvm::ConstantExpr::getGetElementPtr(builder.getInt8Ty(), start,
                                                               builder.getInt64(image.size()));
    records.push_back(llvm::ConstantStruct::getAnon({start, end, first_entry, last_entry}));
  }
  llvm::Constant* table = defineTable(module, records);
  return define(module,
                llvm::ConstantStruct::getAnon(
                    {builder.getInt32(records.size()), table, first_entry, last_entry}),
                "ferry.descriptor");
}

// An abi::Sharing; null if there is nothing to say.
llvm::Constant* describeSharing(llvm::Module& module, const Sharing& sharing) {
  if (sharing.lent_code.empty() && sharing.lenders.empty() && sharing.variables.empty())
    return nullptr;
  llvm::IRBuilder<> builder(module.getContext());
  auto text = [&](const std::string& name) {
    return builder.CreateGlobalString(name, "", 0, &module);
  };
  std::vector<llvm::Constant*> lenders, variables;
  lenders.reserve(sharing.lenders.size());
  for (const auto& [fingerprint, name] : sharing.lenders)
    lenders.push_back(llvm::ConstantStruct::getAnon({text(name), builder.getInt64(fingerprint)}));
  for (const SharedVariable& variable : sharing.variables) {
    llvm::Constant* host = llvm::ConstantPointerNull::get(builder.getPtrTy());
    if (variable.lender == 0) {
      llvm::GlobalVariable* symbol = module.getOrInsertGlobal(variable.name, builder.getInt8Ty());
      symbol->setLinkage(llvm::GlobalValue::ExternalWeakLinkage);
      host = symbol;
    }
    variables.push_back(
        llvm::ConstantStruct::getAnon({text(variable.name), builder.getInt64(variable.lender), host,
                                       builder.getInt64(variable.is_tentative)}));
  }
  if (!sharing.lent_code.empty())
    llvm::appendToUsed(module, defineBytes(module, sharing.lent_code, kLentCodeSection));
  return define(module,
                llvm::ConstantStruct::getAnon(
                    {builder.getInt64(sharing.fingerprint), defineTable(module, lenders),
                     builder.getInt64(lenders.size()), defineTable(module, variables),
                     builder.getInt64(variables.size())}),
                "ferry.sharing");
}

void addConstructor(llvm::Module& module, llvm::Constant* descriptor, llvm::Constant* sharing) {
  llvm::IRBuilder<> builder(module.getContext());
  llvm::Type *nothing = builder.getVoidTy(), *pointer = builder.getPtrTy();
  auto* constructor =
      llvm::Function::Create(llvm::FunctionType::get(nothing, false),
                             llvm::GlobalValue::InternalLinkage, "ferry.register", module);
  builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", constructor));
  if (sharing)
    builder.CreateCall(module.getOrInsertFunction(abi::kRegisterSharing, nothing, pointer, pointer),
                       {descriptor, sharing});
  else
    builder.CreateCall(module.getOrInsertFunction("__tgt_register_lib", nothing, pointer),
                       descriptor);
  // Registered after the runtime has started, so it runs before the runtime's own destructors.
  builder.CreateCall(
      module.getOrInsertFunction("__cxa_atexit", builder.getInt32Ty(), pointer, pointer, pointer),
      {module.getOrInsertFunction("__tgt_unregister_lib", nothing, pointer).getCallee(), descriptor,
       linkerSymbol(module, "__dso_handle")});
  builder.CreateRetVoid();
  llvm::appendToGlobalCtors(module, constructor, kConstructorPriority);
}

}  // namespace

std::string registrationObject(std::span<const LinkedImage> images, const Sharing& sharing,
                               abi::Host host) {
  passes::Context context({.host = host, .opt_level = 0});
  llvm::LLVMContext llvm_context;
  llvm::Module module("ferry-images", llvm_context);
  module.setTargetTriple(context.machine().getTargetTriple());
  module.setDataLayout(context.machine().createDataLayout());
  addConstructor(module, describeImages(module, images), describeSharing(module, sharing));
  return compileToObject(module, context);
}

}  // namespace ferry::codegen
