#include "driver/embed.h"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include <algorithm>
#include <deque>

#include "driver/unit.h"
#include "support/error.h"
#include "support/files.h"

namespace ferry::driver {
namespace {

constexpr uint64_t kRequiresEntryFlags = 16;
constexpr unsigned kEntryFlagsField = 3, kEntryDataField = 7;

// Leaves the bodies of functions unread.
std::unique_ptr<llvm::Module> load(const std::filesystem::path& file, llvm::LLVMContext& context) {
  llvm::SMDiagnostic problem;
  auto module = llvm::getLazyIRFileModule(file.string(), problem, context);
  if (!module) fail("cannot read the front end's output: {}", problem.getMessage().str());
  return module;
}

bool holdsDeviceCode(const DeviceBitcode& code) {
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module = load(code.file, context);
  return std::ranges::any_of(module->global_objects(), [](const llvm::GlobalObject& symbol) {
    llvm::StringRef name = symbol.getName();
    bool boilerplate = name.starts_with("__omp_rtl_") || name.starts_with("__oclc_") ||
                       name.starts_with("llvm.") || symbol.isDiscardableIfUnused();
    return !symbol.isDeclaration() && !boilerplate;
  });
}

std::vector<llvm::GlobalValue*> offloadEntries(llvm::Module& host) {
  std::vector<llvm::GlobalValue*> entries;
  for (llvm::GlobalVariable& variable : host.globals())
    if (variable.getSection() == "llvm_offload_entries") entries.push_back(&variable);
  return entries;
}

uint64_t requirementsOf(llvm::Module& host) {
  uint64_t requirements = 0;
  for (llvm::GlobalValue* entry : offloadEntries(host)) {
    auto field = [&](unsigned index) {
      llvm::Constant* fields = llvm::cast<llvm::GlobalVariable>(entry)->getInitializer();
      return llvm::cast<llvm::ConstantInt>(fields->getAggregateElement(index))->getZExtValue();
    };
    if (field(kEntryFlagsField) == kRequiresEntryFlags) requirements |= field(kEntryDataField);
  }
  return requirements;
}

bool hasRegions(const llvm::Module& host) {
  return std::ranges::any_of(host, [](const llvm::Function& function) {
    return function.getName().starts_with("__tgt_target_") && !function.use_empty();
  });
}

Unit describe(const Embedding& embedding, llvm::Module& host, const CommandLine& line) {
  return {.source = embedding.source,
          .archs = line.archs,
          .opt_level = embedding.opt_level,
          .sanitize = line.sanitize,
          .remarks = line.remarks,
          .missed_remarks = line.missed_remarks,
          .has_regions = hasRegions(host),
          .requirements = requirementsOf(host)};
}

void embed(llvm::Module& host, Unit& unit) {
  std::string bytes = serializeUnit(unit);
  llvm::embedBufferInModule(host, llvm::MemoryBufferRef(bytes, ""), kUnitSection);
  llvm::Constant* number = llvm::ConstantInt::get(host.getContext(), llvm::APInt(64, unit.id));
  auto* id = new llvm::GlobalVariable(host, number->getType(), /*isConstant=*/true,
                                      llvm::GlobalValue::InternalLinkage, number, "ferry.unit_id");
  id->setSection(kUnitIdSection);
  llvm::appendToUsed(host, {id});
  // Only the bounds of their section refer to the entries, which LLD's --gc-sections ignores.
  llvm::appendToUsed(host, offloadEntries(host));
}

}  // namespace

std::filesystem::path embedDeviceCode(const Embedding& embedding, const Session& session) {
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> host = load(embedding.host_bitcode, context);
  bool has_code = std::ranges::any_of(embedding.devices, holdsDeviceCode);
  bool launches = std::ranges::any_of(*host, [](const llvm::Function& function) {
    return function.getName().starts_with("__tgt_");
  });
  if (!has_code && !launches) return embedding.host_bitcode;
  if (llvm::Error error = host->materializeAll())
    fail("cannot read the front end's output: {}", llvm::toString(std::move(error)));

  Unit unit = describe(embedding, *host, session.command_line);
  std::deque<std::string> bitcodes;
  for (const DeviceBitcode& device : embedding.devices)
    unit.code.push_back({device.arch, bitcodes.emplace_back(readFile(device.file))});
  embed(*host, unit);

  std::string bytes;
  llvm::raw_string_ostream stream(bytes);
  llvm::WriteBitcodeToFile(*host, stream);
  std::filesystem::path result = session.temporary(".bc");
  writeFile(result, bytes);
  return result;
}

}  // namespace ferry::driver
