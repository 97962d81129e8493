#include "tools/image_section.h"

#include <gelf.h>

#include <memory>

#include "abi/image.h"
#include "support/error.h"
#include "support/files.h"

namespace ferry::tools {

std::string readImageSection(const std::filesystem::path& path) {
  std::string bytes = readFile(path);
  auto require = [&](bool whole) {
    if (!whole) fail("'{}' is truncated or corrupt; link it again", path.string());
  };
  elf_version(EV_CURRENT);
  std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_memory(bytes.data(), bytes.size()), elf_end);
  GElf_Ehdr header{};
  if (bytes.starts_with(ELFMAG)) require(elf && gelf_getehdr(elf.get(), &header));
  if (header.e_type != ET_EXEC && header.e_type != ET_DYN)
    fail("'{}' is not an executable or shared library; kernels are made when a program is linked",
         path.string());

  size_t sections = 0, names = 0;
  require(elf_getshdrnum(elf.get(), &sections) == 0 && sections > 0 &&
          elf_getshdrstrndx(elf.get(), &names) == 0);
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf.get(), section)) != nullptr;) {
    GElf_Shdr description;
    require(gelf_getshdr(section, &description) != nullptr);
    const char* name = elf_strptr(elf.get(), names, description.sh_name);
    require(name != nullptr);
    if (name != abi::kImageSection) continue;
    const Elf_Data* data = elf_rawdata(section, nullptr);
    require(data && data->d_buf);
    return {static_cast<const char*>(data->d_buf), data->d_size};
  }
  fail(
      "'{}' holds no device code; link a program that has target regions with ferry-cc, "
      "ferry-c++ or ferry-fc",
      path.string());
}

}  // namespace ferry::tools
