#include "doubles/common/elf_file.h"

#include <gelf.h>

#include <span>

#include "doubles/common/referee.h"

namespace ferry::doubles {

ElfFile::ElfFile(std::string_view bytes) {
  elf_version(EV_CURRENT);
  std::string writable(bytes);
  Elf* elf = elf_memory(writable.data(), writable.size());
  require(elf && elf64_getehdr(elf), "not a 64-bit ELF file");
  header = *elf64_getehdr(elf);
  for (Elf_Scn* next = elf_nextscn(elf, nullptr); next; next = elf_nextscn(elf, next)) {
    const Elf64_Shdr& section = *elf64_getshdr(next);
    if (section.sh_type == SHT_NOBITS) continue;
    std::string_view contents = bytes.substr(section.sh_offset, section.sh_size);
    sections[elf_strptr(elf, header.e_shstrndx, section.sh_name)] = contents;
    address_zero_[elf_ndxscn(next)] = contents.data() - section.sh_addr;
    if (section.sh_type == SHT_NOTE) {
      GElf_Nhdr note;
      size_t next_note = 0, name = 0, body = 0;
      while ((next_note = gelf_getnote(elf_getdata(next, nullptr), next_note, &note, &name, &body)))
        notes[note.n_type] = contents.substr(body, note.n_descsz);
    }
    if (section.sh_type != SHT_DYNSYM) continue;
    std::span symbols(static_cast<const Elf64_Sym*>(elf_getdata(next, nullptr)->d_buf),
                      section.sh_size / sizeof(Elf64_Sym));
    for (const Elf64_Sym& symbol : symbols.subspan(1))
      dynamic_symbols[elf_strptr(elf, section.sh_link, symbol.st_name)] = symbol;
  }
  elf_end(elf);
}

const char* ElfFile::contents(const Elf64_Sym& symbol) const {
  return address_zero_.at(symbol.st_shndx) + symbol.st_value;
}

}  // namespace ferry::doubles
