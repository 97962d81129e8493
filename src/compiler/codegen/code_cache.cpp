#include "compiler/codegen/code_cache.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/Support/xxhash.h>
#include <sys/stat.h>
#include <unistd.h>

#include <set>

#include "support/error.h"
#include "support/text.h"

namespace ferry::codegen {
namespace fs = std::filesystem;
namespace {

constexpr int64_t kDefaultMebibytes = 1024, kMostMebibytes = int64_t{1} << 40;
constexpr uint64_t kMostEntries = 20'000;      // each link that adds one looks at them all
constexpr char kEntryPrefix[] = "llvmcache-";  // LLVM's pruning removes no other files

std::string checksumOf(std::string_view code) {
  return fmt::format("{:016x}", llvm::xxh3_64bits(code));
}

fs::path cacheFolder() {
  if (const char* chosen = std::getenv("FERRY_CACHE_DIR"); chosen && *chosen) return chosen;
  llvm::SmallString<128> usual;
  return llvm::sys::path::cache_directory(usual) ? fs::path(usual.c_str()) / "ferry" : fs::path();
}

fs::path llvmLibrary() {
  Dl_info found{};
  dladdr(dlsym(RTLD_DEFAULT, "LLVMContextCreate"), &found);
  return found.dli_fname ? found.dli_fname : "";
}

std::set<fs::path> bitcodeIn(const fs::path& folder) {
  std::set<fs::path> files;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent))
    if (entry.path().extension() == ".bc") files.insert(entry.path());
  return files;
}

}  // namespace

CacheKey::CacheKey(const passes::Options& options) {
  // This names every option, so that a new one cannot be forgotten here.
  const auto& [arch, host, opt_level, sanitize, remarks, missed_remarks, vectorize,
               unsafe_fp_atomics, unified_memory, time_passes, dump_dir, resource_dir, llvm_bin_dir,
               cuda_dir, rocm_bitcode_dir, shared_libraries, library_folders] = options;
  add(fmt::format("{} {} {} {} {} {} {}", arch.name(), abi::nameOf(host), opt_level, sanitize,
                  vectorize, unsafe_fp_atomics, unified_memory));
  for (const fs::path& file :
       {fs::path("/proc/self/exe"), llvmLibrary(), llvm_bin_dir / "ld.lld",
        options.hostResource("libferry-check.so"), cuda_dir / "bin/ptxas", cuda_dir / "bin/nvlink"})
    addFile(file);
  for (const fs::path& folder :
       {resource_dir, abi::librariesFor(host, resource_dir), cuda_dir / "nvvm/libdevice",
        cuda_dir / "../nvidia-cuda-toolkit/libdevice", rocm_bitcode_dir})
    for (const fs::path& file : bitcodeIn(folder)) addFile(file);
}

CacheKey& CacheKey::add(std::string_view bytes) {
  hash_.update(fmt::format("{}:", bytes.size()));
  hash_.update(bytes);
  return *this;
}

CacheKey& CacheKey::addFile(const fs::path& file) {
  struct stat status{};
  stat(file.c_str(), &status);
  return add(fmt::format("{} {} {} {}.{} {}.{}", file.string(), status.st_ino, status.st_size,
                         status.st_mtim.tv_sec, status.st_mtim.tv_nsec, status.st_ctim.tv_sec,
                         status.st_ctim.tv_nsec));
}

std::string CacheKey::text() const {
  llvm::BLAKE3 copy = hash_;
  return llvm::toHex(copy.final<20>(), /*LowerCase=*/true);
}

CodeCache::CodeCache(const passes::Options& options) {
  int64_t mebibytes = integerSetting("FERRY_CACHE_SIZE").value_or(kDefaultMebibytes);
  if (mebibytes < 0)
    fail("FERRY_CACHE_SIZE is {}; set it to a number of MiB, or to 0 for no cache", mebibytes);
  most_bytes_ = std::min(mebibytes, kMostMebibytes) << 20;
  if (mebibytes != 0 && !options.remarks && !options.missed_remarks && !options.time_passes &&
      options.dump_dir.empty())
    folder_ = cacheFolder();
}

CodeCache::~CodeCache() {
  if (!grew_) return;
  llvm::CachePruningPolicy policy;
  policy.Interval = std::chrono::seconds(0);
  policy.MaxSizeBytes = most_bytes_;
  policy.MaxSizeFiles = kMostEntries;
  llvm::pruneCache(folder_.string(), policy);
}

std::optional<std::string> CodeCache::find(const std::string& key) const {
  if (folder_.empty()) return std::nullopt;
  fs::path path = folder_ / (kEntryPrefix + key);
  auto file = llvm::MemoryBuffer::getFile(path.string(), false, false, /*IsVolatile=*/true);
  if (!file) return std::nullopt;
  auto [checksum, code] = (*file)->getBuffer().split('\n');
  if (checksum != checksumOf(code)) return std::nullopt;
  utimensat(AT_FDCWD, path.c_str(), nullptr, 0);  // many file systems do not note a read
  return code.str();
}

void CodeCache::store(const std::string& key, std::string_view code) {
  if (folder_.empty() ||
      llvm::sys::fs::create_directories(folder_.string(), true, llvm::sys::fs::owner_all))
    return;
  std::string path = folder_ / (kEntryPrefix + key);
  int descriptor = -1;
  llvm::SmallString<128> draft;
  if (llvm::sys::fs::createUniqueFile(path + ".%%%%%%%%", descriptor, draft)) return;
  llvm::raw_fd_ostream stream(descriptor, /*shouldClose=*/true);
  stream << checksumOf(code) << '\n' << code;
  stream.close();
  if (stream.has_error() || llvm::sys::fs::rename(draft, path)) unlink(draft.c_str());
  stream.clear_error();
  grew_ = true;
}

}  // namespace ferry::codegen
