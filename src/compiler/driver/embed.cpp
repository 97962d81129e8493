#include "compiler/driver/embed.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/xxhash.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include <algorithm>
#include <deque>

#include "abi/kernel_name.h"
#include "abi/offload.h"
#include "compiler/driver/local_symbols.h"
#include "compiler/driver/offload_entries.h"
#include "compiler/driver/unit.h"
#include "compiler/passes/checker/instrument_host.h"
#include "compiler/passes/common/simd_promises.h"
#include "support/error.h"
#include "support/files.h"

namespace ferry::driver {
namespace {

void check(llvm::Error error) {
  if (error) fail("cannot read the front end's output: {}", llvm::toString(std::move(error)));
}

// Leaves the bodies of functions unread.
std::unique_ptr<llvm::Module> load(std::string_view bitcode, llvm::LLVMContext& context) {
  auto module = llvm::getLazyBitcodeModule({bitcode, ""}, context, true);
  check(module.takeError());
  return std::move(*module);
}

bool holdsDeviceCode(const std::unique_ptr<llvm::Module>& device) {
  return std::ranges::any_of(device->global_objects(), [](const llvm::GlobalObject& symbol) {
    llvm::StringRef name = symbol.getName();
    bool boilerplate = name.starts_with("__omp_rtl_") || name.starts_with("__oclc_") ||
                       name.starts_with("llvm.") || symbol.isDiscardableIfUnused();
    return !symbol.isDeclaration() && !boilerplate;
  });
}

bool callsRuntime(const llvm::Module& host) {
  return std::ranges::any_of(host, [](const llvm::Function& function) {
    return function.getName().starts_with("__tgt_");
  });
}

Unit describe(const Embedding& embedding, llvm::Module& host, const CommandLine& line) {
  Unit unit{.source = embedding.source,
            .host = line.host,
            .archs = line.archs,
            .opt_level = embedding.opt_level,
            .sanitize = line.sanitize,
            .remarks = line.remarks,
            .missed_remarks = line.missed_remarks,
            .vectorize = line.vectorize,
            .unsafe_fp_atomics = line.unsafe_fp_atomics};
  for (OffloadEntry& entry : OffloadEntry::allOf(host)) {
    if (embedding.self_maps && entry.requirements()) entry.addRequirements(abi::kRequiresSelfMaps);
    unit.requirements |= entry.requirements();
    unit.has_regions |= entry.name().starts_with(abi::kKernelPrefix) && entry.target();
  }
  return unit;
}

void embed(llvm::Module& host, Unit& unit) {
  std::string bytes = serializeUnit(unit);
  llvm::embedBufferInModule(host, llvm::MemoryBufferRef(bytes, ""), kUnitSection);
  llvm::Constant* number = llvm::ConstantInt::get(host.getContext(), llvm::APInt(64, unit.id));
  auto* id = new llvm::GlobalVariable(host, number->getType(), /*isConstant=*/true,
                                      llvm::GlobalValue::InternalLinkage, number, "ferry.unit_id");
  id->setSection(kUnitIdSection);
  id->setNoSanitizeMetadata();  // a sanitizer would pad it
  // Nothing refers to the id, and to the entries only their section's bounds do, which LLD's
  // --gc-sections ignores.
  std::vector<llvm::GlobalValue*> kept = {id};
  for (const OffloadEntry& entry : OffloadEntry::allOf(host)) kept.push_back(&entry.variable());
  llvm::appendToUsed(host, kept);
}

std::filesystem::path save(const llvm::Module& host, const Session& session) {
  std::string bytes;
  llvm::raw_string_ostream stream(bytes);
  llvm::WriteBitcodeToFile(host, stream);
  std::filesystem::path file = session.temporary(".bc");
  writeFile(file, bytes);
  return file;
}

}  // namespace

std::filesystem::path embedDeviceCode(const Embedding& embedding, const Session& session) {
  std::string host_bitcode = readFile(embedding.host_bitcode);
  std::deque<std::string> bitcodes;
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> host = load(host_bitcode, context);
  std::vector<std::unique_ptr<llvm::Module>> devices;
  devices.reserve(embedding.devices.size());
  for (const DeviceBitcode& device : embedding.devices)
    devices.push_back(load(bitcodes.emplace_back(readFile(device.file)), context));
  bool sanitize = session.command_line.sanitize;
  if (!sanitize && !callsRuntime(*host) && std::ranges::none_of(devices, holdsDeviceCode))
    return embedding.host_bitcode;

  check(host->materializeAll());
  if (embedding.repair_host) embedding.repair_host(*host);
  for (llvm::Function& function : *host)
    if (function.getName().starts_with(abi::kKernelPrefix)) passes::withdrawSimdPromises(function);
  if (sanitize) passes::checker::instrumentHost(*host);
  Unit unit = describe(embedding, *host, session.command_line);
  uint32_t tag = tagOfObject(*host, host_bitcode);
  unit.renames = nameLocalSymbols(*host, devices, tag);
  if (unit.requirements & (abi::kRequiresUnifiedSharedMemory | abi::kRequiresSelfMaps))
    unit.renames.merge(lendHostVariables(*host, devices, tag));
  for (size_t index = 0; index < devices.size(); index++)
    unit.code.push_back({embedding.devices[index].arch, bitcodes[index]});
  embed(*host, unit);
  return save(*host, session);
}

}  // namespace ferry::driver
