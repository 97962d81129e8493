#pragma once

#include <cstring>
#include <filesystem>
#include <type_traits>

#include "runtime/profile/records.h"

namespace ferry::profile {

// Appends records through a window of shared memory, so that the file is whole however the process
// ends, and a long run takes no more memory than a short one. One thread at a time.
class LogWriter {
 public:
  // Creates a log for this process in `folder`, under a name that no other has.
  explicit LogWriter(const std::filesystem::path& folder);
  // Leaves the file as it is: a forked child drops its parent's writer.
  ~LogWriter();
  LogWriter(const LogWriter&) = delete;
  LogWriter& operator=(const LogWriter&) = delete;

  template <typename T>
  void append(const T& record) {
    std::apply(
        [&](const auto&... field) {
          size_t most = (1 + ... + bound(field));
          if (most > static_cast<size_t>(window_ + window_bytes_ - next_)) moveWindow(most);
          *next_++ = static_cast<char>(indexOf<T>(static_cast<Record*>(nullptr)));
          (put(field), ...);
        },
        record.fields());
    __atomic_store_n(&header_->length, window_offset_ + (next_ - window_), __ATOMIC_RELEASE);
  }

  // Marks the log as that of a process that ran to its end. Nothing may be appended afterwards.
  void finish();

  const std::filesystem::path& path() const { return path_; }

 private:
  static constexpr size_t kLongestNumber = 10;

  template <typename T, typename... All>
  static constexpr size_t indexOf(std::variant<All...>* /*list*/) {
    size_t index = 0;
    (void)((std::is_same_v<T, All> || (index++, false)) || ...);
    return index;
  }

  static size_t bound(const auto& /*number*/) { return kLongestNumber; }
  static size_t bound(const std::string& text) { return kLongestNumber + text.size(); }
  static size_t bound(const std::vector<uint64_t>& list) {
    return kLongestNumber * (1 + list.size());
  }

  void put(auto number) {
    auto rest = static_cast<uint64_t>(number);
    for (; rest >= 0x80; rest >>= 7) *next_++ = static_cast<char>(rest | 0x80);
    *next_++ = static_cast<char>(rest);
  }
  void put(Time time) {
    auto step = static_cast<int64_t>(time.nanoseconds - last_time_);
    last_time_ = time.nanoseconds;
    put(static_cast<uint64_t>(step) << 1 ^ static_cast<uint64_t>(step >> 63));
  }
  void put(Hash hash) { putBytes(&hash.bits, sizeof hash.bits); }
  void put(const std::string& text) {
    put(text.size());
    putBytes(text.data(), text.size());
  }
  void put(const std::vector<uint64_t>& list) {
    put(list.size());
    for (uint64_t number : list) put(number);
  }
  void putBytes(const void* bytes, size_t size) {
    std::memcpy(next_, bytes, size);
    next_ += size;
  }

  void moveWindow(size_t needed);
  void* map(uint64_t offset, size_t bytes);

  std::filesystem::path path_;
  int descriptor_ = -1;
  LogHeader* header_ = nullptr;
  char* window_ = nullptr;
  char* next_ = nullptr;
  size_t window_bytes_ = 0;
  uint64_t window_offset_ = 0;
  uint64_t last_time_ = 0;
};

}  // namespace ferry::profile
