// A code object for ROCr. The code generator describes each kernel in a MessagePack note.
#include <llvm/BinaryFormat/MsgPackDocument.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/Object/ELF.h>

#include <algorithm>

#include "compiler/codegen/amd_dynamic_stack.h"
#include "compiler/codegen/emit.h"
#include "compiler/codegen/machine_code.h"

namespace ferry::codegen {
namespace {

// Version 5: LLVM's default, 6, adds nothing that Ferry uses and needs ROCm 6.3.
constexpr uint32_t kCodeObjectVersion = 500;

llvm::StringRef metadataNote(llvm::StringRef code_object) {
  auto file = llvm::cantFail(llvm::object::ELF64LEFile::create(code_object));
  llvm::StringRef found;
  for (const auto& section : llvm::cantFail(file.sections())) {
    if (section.sh_type != llvm::ELF::SHT_NOTE) continue;
    llvm::Error problem = llvm::Error::success();
    for (const auto& note : file.notes(section, problem))
      if (note.getType() == llvm::ELF::NT_AMDGPU_METADATA)
        found = note.getDescAsStringRef(section.sh_addralign);
    llvm::cantFail(std::move(problem));
  }
  return found;
}

void readResources(llvm::msgpack::MapDocNode& fields, abi::KernelInfo& kernel) {
  kernel.registers = fields[".vgpr_count"].getUInt();
  kernel.scalar_registers = fields[".sgpr_count"].getUInt();
  kernel.spills = fields[".vgpr_spill_count"].getUInt();
  kernel.scalar_spills = fields[".sgpr_spill_count"].getUInt();
  kernel.shared_bytes = fields[".group_segment_fixed_size"].getUInt();
  kernel.stack_bytes = fields[".private_segment_fixed_size"].getUInt();
  kernel.dynamic_stack = fields[".uses_dynamic_stack"].getBool();
}

void readMetadata(llvm::StringRef code_object, passes::Context& context) {
  llvm::msgpack::Document metadata;
  if (!metadata.readFromBlob(metadataNote(code_object), /*Multi=*/false))
    internalError("the code object has no metadata");
  for (auto& entry : metadata.getRoot().getMap()["amdhsa.kernels"].getArray(/*Convert=*/true)) {
    llvm::msgpack::MapDocNode& fields = entry.getMap();
    auto kernel = std::ranges::find(context.kernels(), fields[".name"].getString().str(),
                                    &abi::KernelInfo::name);
    if (kernel != context.kernels().end()) readResources(fields, *kernel);
  }
}

}  // namespace

std::vector<Code> emitAmd(llvm::Module& module, passes::Context& context) {
  module.setModuleFlag(llvm::Module::Error, "amdhsa_code_object_version", kCodeObjectVersion);
  if (module.debug_compile_units().empty()) llvm::StripDebugInfo(module);
  giveLanesDynamicStacks(module);
  std::string code_object =
      linkSharedObject(compileToObject(module, context), context, {"--no-undefined"});
  readMetadata(code_object, context);
  return {{abi::PayloadKind::Hsaco, std::move(code_object)}};
}

}  // namespace ferry::codegen
