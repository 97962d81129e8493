#include "runtime/profile/log_reader.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "support/error.h"

namespace ferry::profile {
namespace {

namespace fs = std::filesystem;
using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

File openLog(const fs::path& path) {
  File file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) fail("cannot read the profile '{}': {}", path.string(), std::strerror(errno));
  return file;
}

[[noreturn]] void damaged(const fs::path& path, std::string_view how) {
  fail("the profile '{}' is {}; record it again", path.string(), how);
}

LogHeader readHeader(const fs::path& path) {
  LogHeader header;
  if (std::fread(&header, sizeof header, 1, openLog(path).get()) != 1) damaged(path, "truncated");
  if (header.magic != LogHeader().magic) damaged(path, "corrupt, or was not written by Ferry");
  if (header.version > kLogFormatVersion)
    fail(
        "the profile '{}' is from a newer Ferry (format {}; this one reads up to {}); upgrade "
        "Ferry",
        path.string(), header.version, kLogFormatVersion);
  if (header.length < sizeof header || header.program.back() != 0 || header.host.back() != 0)
    damaged(path, "corrupt");
  if (uint64_t size = fs::file_size(path); size < header.length)
    damaged(path, fmt::format("truncated to {} of its {} bytes", size, header.length));
  return header;
}

class Decoder {
 public:
  explicit Decoder(const Process& process)
      : path_(process.log), file_(openLog(path_)), left_(process.header.length) {
    for (size_t i = 0; i < sizeof(LogHeader); i++) byte();
  }

  bool done() const { return left_ == 0; }

  void read(Record& record) { readAlternative<0>(byte(), record); }

  void require(bool condition) const {
    if (!condition) damaged(path_, "corrupt");
  }

 private:
  template <size_t kIndex>
  void readAlternative(size_t index, Record& record) {
    if constexpr (kIndex == std::variant_size_v<Record>)
      require(false);
    else if (index == kIndex)
      std::apply([&](auto&... field) { (get(field), ...); }, record.emplace<kIndex>().fields());
    else
      readAlternative<kIndex + 1>(index, record);
  }

  uint8_t byte() {
    require(left_-- > 0);
    int value = getc_unlocked(file_.get());
    if (value == EOF) damaged(path_, "truncated");
    return value;
  }

  uint64_t number() {
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
      require(shift < 64);
      uint64_t part = byte();
      value |= (part & 0x7f) << shift;
      if (part < 0x80) return value;
    }
  }

  size_t length() {
    uint64_t value = number();
    require(value <= left_);
    return value;
  }

  template <typename T>
  void get(T& field) {
    field = static_cast<T>(number());
  }
  void get(Time& time) {
    uint64_t step = number();
    time.nanoseconds = last_time_ += step >> 1 ^ -(step & 1);
  }
  void get(Hash& hash) {
    for (unsigned shift = 0; shift < 64; shift += 8) hash.bits |= uint64_t{byte()} << shift;
  }
  void get(std::string& text) {
    text.resize(length());
    for (char& letter : text) letter = static_cast<char>(byte());
  }
  void get(std::vector<uint64_t>& list) {
    list.resize(length());
    for (uint64_t& item : list) item = number();
  }

  const fs::path& path_;
  File file_;
  uint64_t left_;
  uint64_t last_time_ = 0;
};

// Adds a definition to the process. False for a record that makes no sense there.
template <typename T>
bool admit(Process& process, const T& record) {
  bool valid = true;
  if constexpr (std::is_same_v<T, Device>) {
    abi::parseArch(record.arch);
    process.devices[record.number] = record;
  }
  if constexpr (std::is_same_v<T, Site>) process.sites.push_back(record);
  if constexpr (std::is_same_v<T, Kernel>) {
    process.kernels.push_back(record);
    process.details.emplace_back();
  }
  if constexpr (std::is_same_v<T, KernelDetails>) {
    if (record.kernel >= process.kernels.size()) return false;
    process.details[record.kernel] = record;
  }
  if constexpr (std::is_same_v<T, QueueChange>) process.queue = record.queue;
  if constexpr (requires { record.device; }) valid &= process.devices.contains(record.device);
  if constexpr (requires { record.site; }) valid &= record.site < process.sites.size();
  if constexpr (std::is_same_v<T, Launch>)
    valid &= record.kernel < process.kernels.size() && record.threads > 0;
  return valid;
}

}  // namespace

std::string Process::title() const {
  if (header.rank >= 0) return fmt::format("{} (rank {})", header.program.data(), header.rank);
  return fmt::format("{} (pid {})", header.program.data(), header.pid);
}

std::vector<Process> findProcesses(const fs::path& path) {
  std::vector<Process> processes;
  auto add = [&](const fs::path& log) {
    processes.push_back({.log = log, .header = readHeader(log)});
  };
  if (fs::is_directory(path)) {
    for (const fs::directory_entry& entry : fs::directory_iterator(path))
      if (entry.path().extension() == kLogExtension) add(entry.path());
  } else {
    add(path);
  }
  auto began = [](const Process& process) {
    return process.header.start + process.header.clock_offset;
  };
  std::ranges::sort(processes, {}, [&](const Process& process) {
    return std::pair(process.header.rank, began(process));
  });
  uint64_t first = UINT64_MAX;
  for (const Process& process : processes) first = std::min(first, began(process));
  uint32_t index = 0;
  for (Process& process : processes) {
    process.index = index++;
    process.origin = static_cast<int64_t>(first - process.header.clock_offset);
  }
  return processes;
}

void replay(Process& process, const std::vector<Consumer*>& consumers) {
  for (Consumer* consumer : consumers) consumer->processBegins(process);
  Record record;
  for (Decoder decoder(process); !decoder.done();) {
    decoder.read(record);
    decoder.require(std::visit([&](const auto& each) { return admit(process, each); }, record));
    for (Consumer* consumer : consumers) consumer->consume(process, record);
  }
  for (Consumer* consumer : consumers) consumer->processEnds(process);
}

std::string_view directiveName(events::DirectiveKind kind) {
  switch (kind) {
    case events::DirectiveKind::Target: return "target";
    case events::DirectiveKind::EnterData: return "enter data";
    case events::DirectiveKind::ExitData: return "exit data";
    case events::DirectiveKind::Update: return "update";
    case events::DirectiveKind::Routine: break;
  }
  return "routine";
}

}  // namespace ferry::profile
