// Finished device code, kept on disk from one link to the next.
//
// An entry is named by a hash of all that went into it, so it is never out of date. It is written
// under another name and then renamed, and it starts with a checksum, so builds may run side by
// side or be killed. A folder that cannot be written only makes links slower.
#pragma once

#include <llvm/Support/BLAKE3.h>

#include <atomic>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "compiler/passes/options.h"

namespace ferry::codegen {

class CacheKey {
 public:
  // Starts with the options, and with the programs and libraries that a link under them may use.
  explicit CacheKey(const passes::Options& options);

  CacheKey& add(std::string_view bytes);
  // By its path, size and times, which is much faster than by its contents.
  CacheKey& addFile(const std::filesystem::path& file);
  std::string text() const;

 private:
  llvm::BLAKE3 hash_;
};

// Several threads may use one.
class CodeCache {
 public:
  // It holds nothing if the options ask to see the passes at work.
  explicit CodeCache(const passes::Options& options);
  // Removes the entries that were used longest ago, until the rest fit.
  ~CodeCache();

  std::optional<std::string> find(const std::string& key) const;
  void store(const std::string& key, std::string_view code);

 private:
  std::filesystem::path folder_;  // empty when there is no cache
  uint64_t most_bytes_ = 0;
  std::atomic<bool> grew_ = false;
};

}  // namespace ferry::codegen
