#include "support/files.h"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "support/error.h"

namespace ferry {
namespace fs = std::filesystem;
namespace {

bool writeWhole(const fs::path& path, std::string_view bytes) {
  std::FILE* file = std::fopen(path.c_str(), "wbe");
  if (!file) return false;
  bool written = std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size();
  return std::fclose(file) == 0 && written;
}

}  // namespace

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

void writeFile(const fs::path& path, std::string_view bytes) {
  // Renaming over a device, a pipe or a link such as /dev/stdout would replace it.
  std::error_code ignored;
  fs::file_status status = fs::symlink_status(path, ignored);
  bool in_place = fs::exists(status) && !fs::is_regular_file(status);
  fs::path draft = in_place ? path : fs::path(fmt::format("{}.{}.tmp", path.string(), getpid()));
  if (writeWhole(draft, bytes) && (in_place || std::rename(draft.c_str(), path.c_str()) == 0))
    return;
  std::string reason = std::strerror(errno);
  if (!in_place) fs::remove(draft, ignored);
  fail("cannot write '{}': {}", path.string(), reason);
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
