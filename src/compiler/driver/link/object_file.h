// Finding Ferry's units in objects, LTO bitcode, archives and shared libraries.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "compiler/driver/unit.h"

namespace ferry::driver {

struct FoundUnit : Unit {
  std::string file;  // "a.o", or "libx.a(a.o)"
  bool in_archive = false;
  std::shared_ptr<const std::string> storage;  // what the bitcode views
};

enum class FileKind { Object, Archive, SharedLibrary, Text, Other };

// What a shared library asks of the dynamic linker.
struct Dependencies {
  std::vector<std::string> libraries;
  std::vector<std::filesystem::path> run_path;
};

FileKind kindOf(const std::filesystem::path& file);

// These fail, naming the file, when it is truncated or corrupt.
std::vector<FoundUnit> readUnits(const std::filesystem::path& object_or_archive);
std::vector<uint64_t> readUnitIds(const std::filesystem::path& linked_file);
std::optional<FoundUnit> readLentCode(const std::filesystem::path& shared_library);
Dependencies readDependencies(const std::filesystem::path& shared_library);

}  // namespace ferry::driver
