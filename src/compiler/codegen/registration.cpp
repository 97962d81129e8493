#include "compiler/codegen/registration.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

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

// A __tgt_bin_desc.
llvm::Constant* describeImages(llvm::Module& module, std::span<const std::string> images) {
  llvm::IRBuilder<> builder(module.getContext());
  // The section's bounds exist only if the section does.
  module.appendModuleInlineAsm(".pushsection llvm_offload_entries,\"awR\",@progbits\n.popsection");
  llvm::Constant* first_entry = linkerSymbol(module, "__start_llvm_offload_entries");
  llvm::Constant* last_entry = linkerSymbol(module, "__stop_llvm_offload_entries");

  std::vector<llvm::Constant*> records;
  for (const std::string& image : images) {
    llvm::GlobalVariable* start =
        define(module, llvm::ConstantDataArray::getString(module.getContext(), image, false),
               "ferry.image");
    start->setSection(abi::kImageSection);
    start->setAlignment(llvm::Align(abi::kImageAlignment));
    llvm::Constant* end = llvm::ConstantExpr::getGetElementPtr(builder.getInt8Ty(), start,
                                                               builder.getInt64(image.size()));
    records.push_back(llvm::ConstantStruct::getAnon({start, end, first_entry, last_entry}));
  }
  auto* table_type = llvm::ArrayType::get(records.front()->getType(), records.size());
  llvm::Constant* table =
      define(module, llvm::ConstantArray::get(table_type, records), "ferry.images");
  return define(module,
                llvm::ConstantStruct::getAnon(
                    {builder.getInt32(records.size()), table, first_entry, last_entry}),
                "ferry.descriptor");
}

void addConstructor(llvm::Module& module, llvm::Constant* descriptor) {
  llvm::IRBuilder<> builder(module.getContext());
  llvm::Type *nothing = builder.getVoidTy(), *pointer = builder.getPtrTy();
  auto* constructor =
      llvm::Function::Create(llvm::FunctionType::get(nothing, false),
                             llvm::GlobalValue::InternalLinkage, "ferry.register", module);
  builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", constructor));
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

std::string registrationObject(std::span<const std::string> images) {
  passes::Context context({.opt_level = 0});
  llvm::LLVMContext llvm_context;
  llvm::Module module("ferry-images", llvm_context);
  module.setTargetTriple(context.machine().getTargetTriple());
  module.setDataLayout(context.machine().createDataLayout());
  addConstructor(module, describeImages(module, images));
  return compileToObject(module, context);
}

}  // namespace ferry::codegen
