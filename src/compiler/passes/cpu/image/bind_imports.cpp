// Takes finished code that calls the runtime by name, and gives code that calls it through the
// table of an abi::CpuLinkage, which the back end fills in. The dynamic linker would find the
// host's libomp instead. Whatever else is used and defined nowhere is reported.
#include "compiler/passes/cpu/image/bind_imports.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include <algorithm>

#include "abi/cpu_runtime.h"
#include "abi/device_services.h"
#include "abi/sharing.h"
#include "compiler/passes/common/check_undefined.h"
#include "compiler/passes/common/editing.h"
#include "compiler/passes/common/host_symbols.h"
#include "compiler/passes/cpu/image/system_libraries.h"

namespace ferry::passes::cpu {
namespace {

constexpr llvm::StringLiteral kCalledByParts = "ferry-called-by-parts";
constexpr llvm::StringLiteral kDefinedInPart = "ferry-defined-in-part";

void defineAsJump(llvm::Function& function, llvm::Constant* slot) {
  if (!function.hasFnAttribute(kCalledByParts))
    function.setLinkage(llvm::GlobalValue::InternalLinkage);
  function.setSubprogram(nullptr);
  function.setUWTableKind(llvm::UWTableKind::Async);
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(function.getContext(), "entry", &function));
  llvm::SmallVector<llvm::Value*> arguments(llvm::make_pointer_range(function.args()));
  llvm::CallInst* call = builder.CreateCall(
      function.getFunctionType(), builder.CreateLoad(builder.getPtrTy(), slot), arguments);
  call->setTailCall();
  builder.CreateRet(call->getType()->isVoidTy() ? nullptr : call);
}

void callThrough(llvm::Function& function, llvm::Constant* slot) {
  for (llvm::Use& use : llvm::make_early_inc_range(function.uses()))
    if (auto* call = llvm::dyn_cast<llvm::CallBase>(use.getUser()); call && call->isCallee(&use))
      use.set(llvm::IRBuilder<>(call).CreateLoad(slot->getType(), slot));
  if (function.use_empty())
    function.eraseFromParent();
  else
    defineAsJump(function, slot);
}

// An array of abi::CpuImport.
llvm::GlobalVariable* createImports(llvm::Module& module) {
  llvm::IRBuilder<> builder(module.getContext());
  auto* import_type = llvm::StructType::get(builder.getPtrTy(), builder.getPtrTy());
  std::vector<llvm::Function*> functions;
  std::vector<llvm::Constant*> imports;
  for (const std::string& name : abi::cpuEntryPoints()) {
    llvm::Function* function = module.getFunction(name);
    if (!function || !function->isDeclaration() || function->use_empty()) continue;
    functions.push_back(function);
    imports.push_back(llvm::ConstantStruct::get(
        import_type, builder.CreateGlobalString(name, "import", 0, &module),
        llvm::ConstantPointerNull::get(builder.getPtrTy())));
  }
  auto* type = llvm::ArrayType::get(import_type, imports.size());
  auto* table = new llvm::GlobalVariable(module, type, false, llvm::GlobalValue::InternalLinkage,
                                         llvm::ConstantArray::get(type, imports), "ferry.imports");
  for (auto [index, function] : llvm::enumerate(functions)) {
    uint64_t offset = index * sizeof(abi::CpuImport) + offsetof(abi::CpuImport, address);
    callThrough(*function, llvm::ConstantExpr::getGetElementPtr(builder.getInt8Ty(), table,
                                                                builder.getInt64(offset)));
  }
  return table;
}

llvm::Function* createCaller(llvm::Module& module, llvm::StringRef name,
                             llvm::ArrayRef<llvm::Function*> callees) {
  auto* type = llvm::FunctionType::get(llvm::Type::getVoidTy(module.getContext()), false);
  auto* function = llvm::Function::Create(type, llvm::GlobalValue::InternalLinkage, name, module);
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(module.getContext(), "entry", function));
  for (llvm::Function* callee : callees) builder.CreateCall(type, callee);
  builder.CreateRetVoid();
  return function;
}

// C++ registers destructors under this handle. They must run before the image goes away.
void runRegisteredDestructors(llvm::IRBuilder<>& builder, llvm::Module& module) {
  llvm::GlobalVariable* handle = module.getNamedGlobal("__dso_handle");
  if (!handle) return;
  handle->setInitializer(llvm::Constant::getNullValue(handle->getValueType()));
  handle->setLinkage(llvm::GlobalValue::InternalLinkage);
  builder.CreateCall(
      module.getOrInsertFunction("__cxa_finalize", builder.getVoidTy(), builder.getPtrTy()),
      handle);
}

// The dynamic loader runs them when the image or the program ends, but only if `construct` has run.
void arrangeDestructors(llvm::Module& module, llvm::Function& construct) {
  std::vector<llvm::Function*> destructors = takeFunctionList(module, "llvm.global_dtors");
  if (destructors.empty() && !module.getNamedGlobal("__dso_handle")) return;
  std::ranges::reverse(destructors);
  llvm::Function* destruct = createCaller(module, "ferry.destruct", destructors);
  llvm::IRBuilder<> builder(&destruct->getEntryBlock().front());
  runRegisteredDestructors(builder, module);
  auto* pending = new llvm::GlobalVariable(
      module, builder.getPtrTy(), false, llvm::GlobalValue::InternalLinkage,
      createCaller(module, "ferry.nothing", {}), "ferry.at_end");
  builder.SetInsertPoint(construct.getEntryBlock().getTerminator());
  builder.CreateStore(destruct, pending);
  llvm::Function* end = createCaller(module, "ferry.end", {});
  builder.SetInsertPoint(end->getEntryBlock().getTerminator());
  builder.CreateCall(end->getFunctionType(), builder.CreateLoad(builder.getPtrTy(), pending));
  constexpr int kDefaultPriority = 65535;
  llvm::appendToGlobalDtors(module, end, kDefaultPriority);
}

// The pointers to shared variables are filled in after the image has loaded, so constructors must
// wait for the runtime to launch them, as on a GPU. Returns what is left to do at the load.
llvm::Function* deferIfSharing(llvm::Function& construct, Context& context) {
  llvm::Module& module = *construct.getParent();
  bool shares = llvm::any_of(module.globals(), [](const llvm::GlobalVariable& variable) {
    return variable.getName().starts_with(abi::kSharedPointerPrefix);
  });
  if (!shares || construct.getInstructionCount() == 1) return &construct;
  createCaller(module, abi::kConstructorKernel, {&construct})
      ->setLinkage(llvm::GlobalValue::ExternalLinkage);
  context.kernels().push_back({.name = abi::kConstructorKernel, .parameters = 1});
  return createCaller(module, "ferry.nothing", {});
}

void createLinkage(llvm::Module& module, Context& context) {
  llvm::IRBuilder<> builder(module.getContext());
  llvm::GlobalVariable* imports = createImports(module);
  // The dynamic loader would run constructors before the imports are filled in.
  llvm::Function* construct =
      createCaller(module, "ferry.construct", takeFunctionList(module, "llvm.global_ctors"));
  arrangeDestructors(module, *construct);
  construct = deferIfSharing(*construct, context);
  llvm::Constant* level = module.getNamedGlobal(kVectorLevelVariable);
  llvm::Constant* linkage = llvm::ConstantStruct::getAnon(
      {builder.getInt32(abi::kCpuAbiVersion),
       builder.getInt32(imports->getValueType()->getArrayNumElements()), imports,
       level ? level : llvm::ConstantPointerNull::get(builder.getPtrTy()), construct});
  module.getOrInsertGlobal(abi::kCpuLinkageSymbol, linkage->getType())->setInitializer(linkage);
}

}  // namespace

// The parts' own passes may yet add a call for a large variable, and a test of the vector level.
void shareRuntimeWithParts(llvm::Module& module) {
  llvm::IRBuilder<> builder(module.getContext());
  module.getOrInsertFunction("__ferry_large_local", builder.getPtrTy(), builder.getPtrTy(),
                             builder.getInt64Ty(), builder.getInt64Ty());
  vectorLevelVariable(module);
  std::vector<llvm::GlobalValue*> functions;
  for (const std::string& name : abi::cpuEntryPoints()) {
    llvm::Function* function = module.getFunction(name);
    if (!function || !function->isDeclaration()) continue;
    function->setVisibility(llvm::GlobalValue::HiddenVisibility);
    function->addFnAttr(kCalledByParts);
    functions.push_back(function);
  }
  llvm::appendToCompilerUsed(module, functions);
}

void markDefinedInPart(llvm::Function& declaration) { declaration.addFnAttr(kDefinedInPart); }

llvm::GlobalVariable& vectorLevelVariable(llvm::Module& module) {
  llvm::Type* type = llvm::Type::getInt32Ty(module.getContext());
  llvm::GlobalVariable& variable = *module.getOrInsertGlobal(kVectorLevelVariable, type);
  variable.setInitializer(llvm::Constant::getNullValue(type));
  variable.setLinkage(llvm::GlobalValue::WeakAnyLinkage);
  variable.setVisibility(llvm::GlobalValue::HiddenVisibility);
  return variable;
}

void bindImports(llvm::Module& module, Context& context) {
  createLinkage(module, context);
  std::optional<llvm::StringSet<>> supplied;  // slow to read, and many images call no library
  checkUndefined(module, context, [&](const llvm::GlobalValue& symbol) {
    const auto* function = llvm::dyn_cast<llvm::Function>(&symbol);
    if (function && function->hasFnAttribute(kDefinedInPart)) return true;
    if (!supplied)
      supplied = hostSymbols({.shared_libraries = callableLibraries(context.options())});
    return supplied->contains(llvm::GlobalValue::dropLLVMManglingEscape(symbol.getName()));
  });
}

}  // namespace ferry::passes::cpu
