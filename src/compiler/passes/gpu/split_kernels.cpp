// Takes a program with many kernels, before its costly passes, and gives parts that can each go
// through them alone. All cores then share the work, and a link reuses the parts that did not
// change.
//
// A part has a few kernels, and copies of the functions, constants and team variables that they
// use. The first part is what is left: the other variables, and the kernels that need the whole
// program, because they take the address of a function or call through one.
#include "compiler/passes/gpu/split_kernels.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/Support/xxhash.h>

#include "abi/ptx_name.h"
#include "compiler/passes/common/call_graph.h"
#include "compiler/passes/common/extract_part.h"
#include "compiler/passes/common/optimize.h"
#include "compiler/passes/gpu/ir_tools.h"
#include "compiler/passes/openmp/regions.h"

namespace ferry::passes {
namespace {

// Each part links the device runtime and starts ptxas anew, which costs as much as a few kernels.
constexpr size_t kFewestKernels = 32, kUsualKernels = 8, kMostKernels = 16;
constexpr unsigned kConstantAddressSpace = 4;

bool isCopied(llvm::GlobalValue& symbol) {
  return llvm::isa<llvm::Function>(symbol) || isCopiedConstant(symbol) ||
         symbol.getAddressSpace() == kSharedAddressSpace ||
         symbol.getName().ends_with("_kernel_environment") ||
         symbol.getName().ends_with("_dynamic_environment");
}

bool needsWholeProgram(llvm::GlobalValue* symbol, const FunctionSet& address_taken) {
  if (auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(symbol)) {
    if (variable->getAddressSpace() == kSharedAddressSpace) return false;
    // ptxas settles the places in constant memory itself, before the parts meet.
    if (variable->isDeclaration() || variable->getAddressSpace() == kConstantAddressSpace)
      return true;
    // Fortran's descriptions of types point at each other, which PTX allows only if they fold away.
    return !isCopied(*variable) && variable->getInitializer()->needsRelocation();
  }
  auto* function = llvm::dyn_cast<llvm::Function>(symbol);
  return !function || address_taken.contains(function) ||
         llvm::any_of(instructionsIn<llvm::CallBase>(*function),
                      [](llvm::CallBase* call) { return call->isIndirectCall(); });
}

// A group ends where a kernel's name says, so adding a kernel changes only the groups near it.
std::vector<std::vector<llvm::Function*>> groupsOf(llvm::Module& module, Context& context) {
  CallGraph graph(module);
  FunctionSet address_taken(llvm::from_range, graph.addressTaken());
  llvm::DenseMap<llvm::GlobalValue*, bool> known;
  auto stays = [&](llvm::GlobalValue* symbol) {
    auto [entry, added] = known.try_emplace(symbol);
    if (added) entry->second = needsWholeProgram(symbol, address_taken);
    return entry->second;
  };
  std::vector<std::vector<llvm::Function*>> groups;
  llvm::StringMap<unsigned> namesakes;
  for (llvm::Function* kernel : context.kernelFunctions(module)) {
    Symbols used = symbolsUsedBy(*kernel, [](llvm::GlobalValue&) { return true; });
    if (!openmp::isKernel(*kernel) || !kernel->use_empty() ||
        llvm::any_of(llvm::make_first_range(used), stays))
      continue;
    std::string name = steadyName(kernel->getName());
    name += std::to_string(namesakes[name]++);
    if (groups.empty() || groups.back().size() == kMostKernels ||
        llvm::xxh3_64bits(name) % kUsualKernels == 0)
      groups.emplace_back();
    groups.back().push_back(kernel);
  }
  return groups;
}

// The device runtime does not read the places that the front ends describe for it.
void forgetPlaces(llvm::Module& module) {
  for (llvm::GlobalVariable& place : module.globals()) {
    auto* type = llvm::dyn_cast<llvm::StructType>(place.getValueType());
    if (!type || !type->hasName() || !type->getName().starts_with("struct.ident_t") ||
        !place.hasInitializer())
      continue;
    llvm::SmallVector<llvm::Constant*> fields;
    for (llvm::Type* field : type->elements())
      fields.push_back(fields.size() == 1 ? place.getInitializer()->getAggregateElement(1)
                                          : llvm::Constant::getNullValue(field));
    place.setInitializer(llvm::ConstantStruct::get(type, fields));
  }
}

GpuPart extractGroup(const std::vector<llvm::Function*>& group, Context& context) {
  GpuPart part;
  Roots roots;
  Symbols symbols;
  for (llvm::Function* kernel : group) {
    abi::KernelInfo info = part.originals.emplace_back(context.info(*kernel));
    std::string name = fmt::format("{}Z{:02}", abi::kKernelPrefix, roots.size());
    name.resize(symbolOf(info, context.arch()).size(), '0');
    info.name = roots[kernel] = name;
    info.file.clear();
    info.line = 0;
    part.kernels.push_back(info);
    for (auto [symbol, copied] : symbolsUsedBy(*kernel, isCopied)) symbols[symbol] = copied;
  }
  for (auto [symbol, copied] : symbols) {
    auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(symbol);
    if (copied || !variable || variable->isDeclaration()) continue;
    shareWithParts(*variable);
    variable->addAttribute(kDefinedInFirstPart);
  }
  part.bitcode = extractPart(roots, symbols);
  return part;
}

}  // namespace

std::string symbolOf(const abi::KernelInfo& kernel, const abi::Arch& arch) {
  return arch.isa == abi::Isa::Nvptx && !arch.simulated ? abi::ptxName(kernel.name) : kernel.name;
}

std::vector<GpuPart> splitKernels(llvm::Module& module, Context& context) {
  if (context.kernels().size() < kFewestKernels || !module.debug_compile_units().empty()) return {};
  std::vector<std::vector<llvm::Function*>> groups = groupsOf(module, context);
  if (groups.size() < 2) return {};
  if (!context.arch().simulated) llvm::StripDebugInfo(module);
  forgetPlaces(module);

  std::vector<GpuPart> parts(1);
  for (const auto& group : groups) parts.push_back(extractGroup(group, context));
  for (const auto& group : groups)
    for (llvm::Function* kernel : group) kernel->eraseFromParent();
  runLlvmPasses(module, context, "globaldce");
  if (llvm::NamedMDNode* with_lines = module.getNamedMetadata("omp_offload.info"))
    with_lines->eraseFromParent();
  GpuPart& first = parts.front();
  for (const abi::KernelInfo& kernel : context.kernels())
    if (module.getFunction(kernel.name)) first.kernels.push_back(kernel);
  first.originals = first.kernels;
  llvm::raw_string_ostream stream(first.bitcode);
  llvm::WriteBitcodeToFile(module, stream);
  return parts;
}

// Each part has linked the device runtime, and the program must still have one of each of its
// variables. Those that the runtime fills in are external, and its locks are local.
void shareRuntimeVariables(llvm::Module& part) {
  for (llvm::GlobalVariable& variable : part.globals()) {
    llvm::StringRef name = variable.getName();
    if (variable.isDeclaration() || variable.isConstant() ||
        variable.getAddressSpace() == kSharedAddressSpace ||
        !(name.starts_with("__ferry_") || name.starts_with("_ZN5ferry8devicert")))
      continue;
    variable.setLinkage(llvm::GlobalValue::WeakAnyLinkage);
    variable.setVisibility(llvm::GlobalValue::ProtectedVisibility);
  }
}

}  // namespace ferry::passes
