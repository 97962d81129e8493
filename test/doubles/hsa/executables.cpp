// Code objects and their symbols. The layouts are those of LLVM's "User Guide for AMDGPU Backend".
#include <cstring>

#include "doubles/common/elf_file.h"
#include "doubles/common/program.h"
#include "doubles/hsa/runtime.h"

namespace ferry::doubles {
namespace {

struct Reader {
  std::string_view bytes;
};

struct KernelDescriptor {
  uint32_t group_bytes;
  uint32_t private_bytes;
  uint32_t kernarg_bytes;
  char others[44];
  uint16_t properties;
};

constexpr unsigned kUsesDynamicStack = 1 << 11;
constexpr unsigned kAbiVersionOfV5 = 3;
constexpr unsigned kMachineMask = 0xff;
constexpr unsigned kGfx90a = 0x3f, kGfx942 = 0x4c, kGfx1100 = 0x41;
constexpr unsigned kXnackMask = 0x300, kXnackOff = 0x200, kXnackOn = 0x300;

void checkHeader(const Elf64_Ehdr& header) {
  require(header.e_machine == EM_AMDGPU && header.e_type == ET_DYN, "not a linked code object");
  require(header.e_ident[EI_ABIVERSION] == kAbiVersionOfV5, "the code object is not version 5");
  const std::string& processor = runtime().processor;
  unsigned machine = processor == "gfx90a" ? kGfx90a : processor == "gfx942" ? kGfx942 : kGfx1100;
  require((header.e_flags & kMachineMask) == machine, "the code object is for another GPU");
  require((header.e_flags & kXnackMask) != (runtime().xnack ? kXnackOff : kXnackOn),
          "the code object's XNACK feature is not the process's");
}

void readSymbols(Executable& executable, std::string_view bytes) {
  ElfFile elf(bytes);
  checkHeader(elf.header);
  auto kernels = readKernelMetadata(elf);
  for (const auto& [name, entry] : elf.dynamic_symbols) {
    require(entry.st_shndx != SHN_UNDEF, "the code object leaves {} undefined", name);
    if (ELF64_ST_TYPE(entry.st_info) != STT_OBJECT) continue;
    Symbol& symbol = executable.symbols[name];
    symbol = {.owner = &executable, .name = name, .size = static_cast<uint32_t>(entry.st_size)};
    adopt(&symbol);
    if (!name.ends_with(".kd")) continue;
    KernelDescriptor descriptor;
    std::memcpy(&descriptor, elf.contents(entry), sizeof descriptor);
    symbol.is_kernel = true;
    symbol.name.resize(name.size() - 3);
    symbol.group_bytes = descriptor.group_bytes;
    symbol.private_bytes = descriptor.private_bytes;
    symbol.kernarg_bytes = descriptor.kernarg_bytes;
    symbol.dynamic_stack = descriptor.properties & kUsesDynamicStack;
    symbol.metadata = kernels.at(symbol.name);
  }
}

Executable& executableOf(hsa_executable_t handle) {
  return live<Executable>(handle.handle, "executable");
}

}  // namespace
}  // namespace ferry::doubles

using namespace ferry::doubles;

hsa_status_t hsa_code_object_reader_create_from_memory(const void* bytes, size_t size,
                                                       hsa_code_object_reader_t* reader) {
  return inRuntime(__func__, [&] {
    return answer(reader, adopt(new Reader{{static_cast<const char*>(bytes), size}}));
  });
}

hsa_status_t hsa_code_object_reader_destroy(hsa_code_object_reader_t reader) {
  Call call(__func__);
  return destroy(live<Reader>(reader.handle, "reader"));
}

hsa_status_t hsa_executable_create_alt(hsa_profile_t profile,
                                       hsa_default_float_rounding_mode_t /*rounding*/,
                                       const char* /*options*/, hsa_executable_t* executable) {
  return inRuntime(__func__, [&] {
    require(profile == HSA_PROFILE_BASE, "the profile is not the agent's");
    return answer(executable, adopt(new Executable));
  });
}

hsa_status_t hsa_executable_load_agent_code_object(hsa_executable_t handle, hsa_agent_t agent,
                                                   hsa_code_object_reader_t reader_handle,
                                                   const char* /*options*/,
                                                   hsa_loaded_code_object_t* /*loaded*/) {
  return inRuntime(__func__, [&] {
    Executable& executable = executableOf(handle);
    const Reader& reader = live<Reader>(reader_handle.handle, "reader");
    require(!executable.frozen && !executable.reader, "the executable is frozen or full");
    readSymbols(executable, reader.bytes);
    executable.reader = &reader;
    executable.twin =
        runtime().machine->load(gpuOf(agent), findTwins(reader.bytes.data()).simulated);
    return HSA_STATUS_SUCCESS;
  });
}

hsa_status_t hsa_executable_freeze(hsa_executable_t executable, const char* /*options*/) {
  return inRuntime(__func__, [&] { return answer(&executableOf(executable).frozen, true); });
}

hsa_status_t hsa_executable_destroy(hsa_executable_t handle) {
  Call call(__func__);
  Executable& executable = executableOf(handle);
  require(executable.pending_launches == 0, "an executable is destroyed while its kernels run");
  require(!executable.reader || runtime().objects.contains(executable.reader),
          "a reader was destroyed before its executable");
  for (const auto& [name, symbol] : executable.symbols) runtime().objects.erase(&symbol);
  runtime().machine->unload(executable.twin);
  return destroy(executable);
}

hsa_status_t hsa_executable_get_symbol_by_name(hsa_executable_t handle, const char* name,
                                               const hsa_agent_t* agent,
                                               hsa_executable_symbol_t* symbol) {
  return inRuntime(__func__, [&] {
    Executable& executable = executableOf(handle);
    require(agent && gpuOf(*agent) == executable.twin.gpu, "a symbol is sought on another agent");
    auto found = executable.symbols.find(name);
    if (found != executable.symbols.end()) return answer(symbol, &found->second);
    require(!executable.twin.module->variable(name), "the code object does not export {}", name);
    return HSA_STATUS_ERROR_INVALID_SYMBOL_NAME;
  });
}

hsa_status_t hsa_executable_symbol_get_info(hsa_executable_symbol_t handle,
                                            hsa_executable_symbol_info_t attribute, void* out) {
  return inRuntime(__func__, [&] {
    Symbol& symbol = live<Symbol>(handle.handle, "symbol");
    require(symbol.owner->frozen, "a symbol has no address until its executable is frozen");
    if (attribute == HSA_EXECUTABLE_SYMBOL_INFO_TYPE)
      return answer(out, symbol.is_kernel ? HSA_SYMBOL_KIND_KERNEL : HSA_SYMBOL_KIND_VARIABLE);
    require(symbol.is_kernel == (attribute == HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT),
            "an attribute of another kind of symbol");
    if (symbol.is_kernel) return answer(out, handle.handle);
    if (attribute == HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE) return answer(out, symbol.size);
    require(attribute == HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS, "an unknown attribute");
    auto twin = runtime().machine->variable(symbol.owner->twin, symbol.name);
    require(twin && twin->bytes == symbol.size, "the simulator's {} is different", symbol.name);
    return answer(out, twin->address);
  });
}
