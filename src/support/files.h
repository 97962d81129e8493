#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace ferry {

std::string readFile(const std::filesystem::path& path);

// Readers see the old file or the whole new one, never a part.
void writeFile(const std::filesystem::path& path, std::string_view bytes);

// A new folder that is removed, with its contents, when this object ends.
class TemporaryDirectory {
 public:
  TemporaryDirectory();
  ~TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace ferry
