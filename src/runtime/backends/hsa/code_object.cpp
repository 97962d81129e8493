#include "runtime/backends/hsa/code_object.h"

#include <elf.h>

#include <cstring>
#include <nlohmann/json.hpp>

#include "support/error.h"

namespace ferry::backends::hsa {
namespace {

constexpr uint32_t kMetadataNote = 32;

[[noreturn]] void corrupt(std::string_view why) {
  fail("the program's AMD code object is corrupt ({}); link the program again", why);
}

std::string_view slice(std::string_view bytes, uint64_t offset, uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) corrupt("it ends early");
  return bytes.substr(offset, size);
}

template <typename Record>
Record read(std::string_view bytes, uint64_t offset) {
  Record record;
  slice(bytes, offset, sizeof record).copy(reinterpret_cast<char*>(&record), sizeof record);
  return record;
}

uint64_t padded(uint64_t size) { return (size + 3) / 4 * 4; }

std::string_view metadataNote(std::string_view object) {
  auto header = read<Elf64_Ehdr>(object, 0);
  if (!object.starts_with(ELFMAG) || header.e_machine != EM_AMDGPU) corrupt("a wrong header");
  for (unsigned i = 0; i < header.e_phnum; i++) {
    auto segment = read<Elf64_Phdr>(object, header.e_phoff + i * sizeof(Elf64_Phdr));
    if (segment.p_type != PT_NOTE) continue;
    std::string_view notes = slice(object, segment.p_offset, segment.p_filesz);
    for (uint64_t offset = 0; offset < notes.size();) {
      auto note = read<Elf64_Nhdr>(notes, offset);
      offset += sizeof note + padded(note.n_namesz);
      if (note.n_type == kMetadataNote) return slice(notes, offset, note.n_descsz);
      offset += padded(note.n_descsz);
    }
  }
  corrupt("no metadata");
}

KernelMetadata kernelMetadata(const nlohmann::json& fields) {
  KernelMetadata kernel;
  fields.at(".symbol").get_to(kernel.descriptor_symbol);
  fields.at(".kernarg_segment_size").get_to(kernel.kernarg_bytes);
  fields.at(".group_segment_fixed_size").get_to(kernel.group_bytes);
  fields.at(".private_segment_fixed_size").get_to(kernel.private_bytes);
  fields.at(".max_flat_workgroup_size").get_to(kernel.max_threads);
  fields.at(".vgpr_count").get_to(kernel.vgprs);
  fields.at(".sgpr_count").get_to(kernel.sgprs);
  kernel.dynamic_stack = fields.value(".uses_dynamic_stack", false);
  if (!fields.contains(".args")) return kernel;
  for (const nlohmann::json& item : fields.at(".args")) {
    ArgumentMetadata& argument = kernel.arguments.emplace_back();
    item.at(".value_kind").get_to(argument.kind);
    item.at(".offset").get_to(argument.offset);
    item.at(".size").get_to(argument.size);
    if (uint64_t{argument.offset} + argument.size > kernel.kernarg_bytes)
      corrupt("an argument lies outside its segment");
  }
  return kernel;
}

}  // namespace

std::map<std::string, KernelMetadata> readKernelMetadata(std::string_view code_object) {
  std::string_view note = metadataNote(code_object);
  std::map<std::string, KernelMetadata> kernels;
  try {
    nlohmann::json metadata = nlohmann::json::from_msgpack(note.begin(), note.end());
    for (const nlohmann::json& fields : metadata.at("amdhsa.kernels"))
      kernels[fields.at(".name").get<std::string>()] = kernelMetadata(fields);
  } catch (const nlohmann::json::exception& error) {
    corrupt(error.what());
  }
  return kernels;
}

}  // namespace ferry::backends::hsa
