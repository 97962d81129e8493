// A code object for ROCr. The code generator describes each kernel in a MessagePack note.
#include <llvm/BinaryFormat/MsgPackDocument.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/Object/ELF.h>

#include <algorithm>

#include "compiler/codegen/amd_dynamic_stack.h"
#include "compiler/codegen/emit.h"
#include "compiler/codegen/machine_code.h"
#include "support/files.h"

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

void appendNote(std::string& notes, uint32_t type, llvm::StringRef owner, llvm::StringRef text) {
  for (uint32_t field : {uint32_t(owner.size()), uint32_t(text.size()), type})
    notes.append(reinterpret_cast<const char*>(&field), sizeof field);
  for (llvm::StringRef piece : {owner, text})
    notes.append(piece).append(-piece.size() % sizeof(uint32_t), '\0');
}

// Each part has brought a note, and readers expect one. It takes less room than they did, and an
// empty note fills the rest.
void mergeNotes(std::string& code_object) {
  auto file = llvm::cantFail(llvm::object::ELF64LEFile::create(code_object));
  auto sections = llvm::cantFail(file.sections());
  const auto& section =
      *llvm::find_if(sections, [](const auto& one) { return one.sh_type == llvm::ELF::SHT_NOTE; });
  auto append_kernels = [](llvm::msgpack::DocNode* known, llvm::msgpack::DocNode /*more*/,
                           llvm::msgpack::DocNode key) {
    bool is_list = key.isString() && key.getString() == "amdhsa.kernels";
    return is_list ? static_cast<int>(known->getArray().size()) : 0;
  };
  llvm::msgpack::Document metadata;
  llvm::Error problem = llvm::Error::success();
  for (const auto& note : file.notes(section, problem))
    if (!metadata.readFromBlob(note.getDescAsStringRef(section.sh_addralign), false,
                               append_kernels))
      internalError("the parts' metadata do not merge");
  llvm::cantFail(std::move(problem));
  std::string merged, notes;
  metadata.writeToBlob(merged);
  appendNote(notes, llvm::ELF::NT_AMDGPU_METADATA, llvm::StringRef("AMDGPU", sizeof "AMDGPU"),
             merged);
  size_t rest = section.sh_size - notes.size() - sizeof(llvm::ELF::Elf64_Nhdr);
  appendNote(notes, 0, "", std::string(rest, '\0'));
  code_object.replace(section.sh_offset, notes.size(), notes);
}

}  // namespace

std::vector<Code> emitAmdPart(llvm::Module& module, passes::Context& context) {
  module.setModuleFlag(llvm::Module::Error, "amdhsa_code_object_version", kCodeObjectVersion);
  if (module.debug_compile_units().empty()) llvm::StripDebugInfo(module);
  giveLanesDynamicStacks(module);
  std::string object = compileToObject(module, context);
  readMetadata(object, context);
  return {{abi::PayloadKind::Hsaco, std::move(object)}};
}

std::vector<Code> joinAmdParts(const std::vector<std::vector<Code>>& parts,
                               passes::Context& context) {
  TemporaryDirectory folder;
  std::vector<std::string> arguments = {"--no-undefined"};
  for (size_t index = 1; index < parts.size(); index++)
    writeFile(arguments.emplace_back(folder.path() / fmt::format("{}.o", index)),
              parts[index].front().bytes);
  std::string code_object = linkSharedObject(parts.front().front().bytes, context, arguments);
  if (parts.size() > 1) mergeNotes(code_object);
  return {{abi::PayloadKind::Hsaco, std::move(code_object)}};
}

std::vector<Code> emitAmd(llvm::Module& module, passes::Context& context) {
  return joinAmdParts({emitAmdPart(module, context)}, context);
}

}  // namespace ferry::codegen
