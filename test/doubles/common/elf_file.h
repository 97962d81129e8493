#pragma once

#include <elf.h>

#include <map>
#include <string>
#include <string_view>

namespace ferry::doubles {

// Views of the bytes that it was given.
struct ElfFile {
  explicit ElfFile(std::string_view bytes);

  // The bytes of the file from a dynamic symbol's start.
  const char* contents(const Elf64_Sym& symbol) const;

  Elf64_Ehdr header;
  std::map<std::string, std::string_view> sections;
  std::map<uint32_t, std::string_view> notes;  // by type
  std::map<std::string, Elf64_Sym> dynamic_symbols;

 private:
  std::map<size_t, const char*> address_zero_;  // by section index
};

}  // namespace ferry::doubles
