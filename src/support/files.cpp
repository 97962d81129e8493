#include "support/files.h"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <utility>

#include "support/error.h"

namespace ferry {
namespace fs = std::filesystem;

std::string readFile(const fs::path& path) {
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"),
                                                       std::fclose);
  std::string bytes;
  std::array<char, 1 << 16> block;
  while (file && !std::feof(file.get()) && !std::ferror(file.get()))
    bytes.append(block.data(), std::fread(block.data(), 1, block.size(), file.get()));
  if (!file || std::ferror(file.get()))
    fail("cannot read '{}': {}", path.string(), std::strerror(errno));
  return bytes;
}

OutputFile::OutputFile(fs::path path) : path_(std::move(path)) {
  // Renaming over a device, a pipe or a link such as /dev/stdout would replace it.
  std::error_code ignored;
  fs::file_status status = fs::symlink_status(path_, ignored);
  if (!fs::exists(status) || fs::is_regular_file(status))
    draft_ = fmt::format("{}.{}.tmp", path_.string(), getpid());
  file_ = std::fopen((draft_.empty() ? path_ : draft_).c_str(), "wbe");
  if (!file_) failWithErrno();
}

OutputFile::~OutputFile() {
  if (file_) std::fclose(file_);
  if (!draft_.empty()) unlink(draft_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size()) failWithErrno();
}

void OutputFile::commit() {
  if (std::fclose(std::exchange(file_, nullptr)) != 0) failWithErrno();
  if (!draft_.empty() && std::rename(draft_.c_str(), path_.c_str()) != 0) failWithErrno();
  draft_.clear();
}

void OutputFile::failWithErrno() const {
  fail("cannot write '{}': {}", path_.string(), std::strerror(errno));
}

void writeFile(const fs::path& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

TemporaryDirectory::TemporaryDirectory() {
  const char* root = std::getenv("TMPDIR");
  std::string name = fmt::format("{}/ferry-XXXXXX", root && *root ? root : "/tmp");
  if (!mkdtemp(name.data()))
    fail("cannot create the folder '{}': {}; set TMPDIR to a writable folder", name,
         std::strerror(errno));
  path_ = name;
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace ferry
