#include "compiler/driver/link/object_file.h"

#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Object/Archive.h>
#include <llvm/Object/ELF.h>
#include <llvm/Object/ObjectFile.h>

#include <algorithm>
#include <cstring>
#include <fstream>

#include "compiler/codegen/registration.h"
#include "support/error.h"
#include "support/text.h"

namespace ferry::driver {
namespace fs = std::filesystem;
namespace {

// Where Clang's and Flang's own drivers put device code.
constexpr std::string_view kForeignSection = ".llvm.offloading";

[[noreturn]] void damaged(std::string_view file, llvm::Error error) {
  fail("'{}' is truncated or corrupt ({}); build it again", file, llvm::toString(std::move(error)));
}

template <typename T>
T checked(llvm::Expected<T> value, std::string_view file) {
  if (!value) damaged(file, value.takeError());
  return std::move(*value);
}

std::unique_ptr<llvm::MemoryBuffer> map(const fs::path& file) {
  auto buffer = llvm::MemoryBuffer::getFile(file.string(), false, false);
  if (!buffer) fail("cannot read '{}': {}", file.string(), buffer.getError().message());
  return std::move(*buffer);
}

// These two join the contents of every section of that name.
std::string elfSection(llvm::MemoryBufferRef bytes, std::string_view name, std::string_view file) {
  std::string contents;
  auto object = checked(llvm::object::ObjectFile::createELFObjectFile(bytes), file);
  for (const llvm::object::SectionRef& section : object->sections())
    if (checked(section.getName(), file) == llvm::StringRef(name))
      contents += checked(section.getContents(), file);
  return contents;
}

std::string bitcodeSection(llvm::MemoryBufferRef bytes, std::string_view name,
                           std::string_view file) {
  std::string contents;
  llvm::LLVMContext context;
  for (llvm::BitcodeModule& part : checked(llvm::getBitcodeModuleList(bytes), file)) {
    auto module = checked(part.getLazyModule(context, true, false), file);
    for (const llvm::GlobalVariable& variable : module->globals()) {
      if (variable.getSection() != llvm::StringRef(name) || variable.isDeclaration()) continue;
      if (const auto* data = llvm::dyn_cast<llvm::ConstantDataArray>(variable.getInitializer()))
        contents += data->getRawDataValues();
    }
  }
  return contents;
}

void addUnits(llvm::MemoryBufferRef bytes, const std::string& file, bool in_archive,
              std::vector<FoundUnit>& units) {
  llvm::file_magic kind = llvm::identify_magic(bytes.getBuffer());
  if (kind != llvm::file_magic::bitcode && kind != llvm::file_magic::elf_relocatable) return;
  auto section = kind == llvm::file_magic::bitcode ? bitcodeSection : elfSection;
  auto storage = std::make_shared<const std::string>(section(bytes, kUnitSection, file));
  for (Unit& unit : parseUnits(*storage, file))
    units.push_back({std::move(unit), file, in_archive, storage});
  if (storage->empty() && !in_archive && !section(bytes, kForeignSection, file).empty())
    fail(
        "'{}' holds another compiler's device code; compile it with ferry-cc, ferry-c++ or "
        "ferry-fc",
        file);
}

void addArchive(llvm::MemoryBufferRef bytes, const std::string& file,
                std::vector<FoundUnit>& units) {
  auto archive = checked(llvm::object::Archive::create(bytes), file);
  llvm::Error error = llvm::Error::success();
  std::vector<llvm::object::Archive::Child> members;
  for (const auto& member : archive->children(error)) members.push_back(member);
  if (error) damaged(file, std::move(error));

  for (const auto& member : members) {
    std::string name = fmt::format("{}({})", file, checked(member.getName(), file).str());
    llvm::MemoryBufferRef contents = checked(member.getMemoryBufferRef(), name);
    addUnits(contents, name, true, units);
  }
}

}  // namespace

FileKind kindOf(const fs::path& file) {
  std::error_code ignored;
  if (!is_regular_file(file, ignored)) return FileKind::Other;
  std::string start(64, '\0');
  start.resize(std::ifstream(file, std::ios::binary).read(start.data(), start.size()).gcount());
  switch (llvm::identify_magic(start)) {
    case llvm::file_magic::bitcode:
    case llvm::file_magic::elf_relocatable: return FileKind::Object;
    case llvm::file_magic::archive: return FileKind::Archive;
    case llvm::file_magic::elf_shared_object: return FileKind::SharedLibrary;
    default: return start.find('\0') == std::string::npos ? FileKind::Text : FileKind::Other;
  }
}

std::vector<FoundUnit> readUnits(const fs::path& object_or_archive) {
  std::vector<FoundUnit> units;
  std::unique_ptr<llvm::MemoryBuffer> bytes = map(object_or_archive);
  if (llvm::identify_magic(bytes->getBuffer()) == llvm::file_magic::archive)
    addArchive(*bytes, object_or_archive, units);
  else
    addUnits(*bytes, object_or_archive, false, units);
  return units;
}

std::vector<uint64_t> readUnitIds(const fs::path& linked_file) {
  std::string bytes = elfSection(*map(linked_file), kUnitIdSection, linked_file.string());
  std::vector<uint64_t> ids(bytes.size() / sizeof(uint64_t));
  bytes.copy(reinterpret_cast<char*>(ids.data()), ids.size() * sizeof(uint64_t));
  return ids;
}

std::optional<FoundUnit> readLentCode(const fs::path& shared_library) {
  std::string file = shared_library.string();
  auto storage = std::make_shared<const std::string>(
      elfSection(*map(shared_library), codegen::kLentCodeSection, file));
  std::vector<Unit> units = parseUnits(*storage, file);
  if (units.empty()) return std::nullopt;
  return FoundUnit{std::move(units.front()), file, false, storage};
}

Dependencies readDependencies(const fs::path& shared_library) {
  std::string file = shared_library.string();
  std::unique_ptr<llvm::MemoryBuffer> bytes = map(shared_library);
  std::string names = elfSection(*bytes, ".dynstr", file);
  auto elf = checked(llvm::object::ELF64LEFile::create(bytes->getBuffer()), file);
  Dependencies found;
  for (const auto& entry : checked(elf.dynamicEntries(), file)) {
    if (entry.getVal() >= names.size()) continue;
    const char* text = &names[entry.getVal()];
    if (entry.getTag() == llvm::ELF::DT_NEEDED) found.libraries.emplace_back(text);
    if (entry.getTag() != llvm::ELF::DT_RUNPATH && entry.getTag() != llvm::ELF::DT_RPATH) continue;
    for (const std::string& folder : ferry::split(text, ':')) {
      llvm::StringRef rest = folder;
      bool is_beside = rest.consume_front("$ORIGIN") || rest.consume_front("${ORIGIN}");
      found.run_path.emplace_back(
          (is_beside ? absolute(shared_library).parent_path().string() : "") + rest.str());
    }
  }
  return found;
}

}  // namespace ferry::driver
