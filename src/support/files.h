#pragma once

#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>

namespace ferry {

std::string readFile(const std::filesystem::path& path);

// Readers see the old file or, after commit(), the whole new one: never a part.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(std::string_view bytes);
  void commit();

 private:
  [[noreturn]] void failWithErrno() const;

  std::filesystem::path path_;
  std::filesystem::path draft_;  // empty when the file is written in place, or is committed
  std::FILE* file_;
};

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
