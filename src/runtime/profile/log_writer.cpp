#include "runtime/profile/log_writer.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "support/clock.h"
#include "support/error.h"
#include "support/launcher.h"
#include "support/system_pages.h"

namespace ferry::profile {
namespace {

constexpr size_t kWindow = 1 << 20;

LogHeader describeProcess() {
  LogHeader header{.pid = static_cast<uint32_t>(getpid()), .length = sizeof(LogHeader)};
  header.start = monotonicNanoseconds();
  header.clock_offset = static_cast<int64_t>(nanosecondsOf(CLOCK_REALTIME) - header.start);
  header.rank = static_cast<int32_t>(worldRank().value_or(-1));
  std::string_view(program_invocation_short_name)
      .copy(header.program.data(), header.program.size() - 1);
  gethostname(header.host.data(), header.host.size() - 1);
  return header;
}

}  // namespace

LogWriter::LogWriter(const std::filesystem::path& folder) {
  LogHeader header = describeProcess();
  std::string name = folder / fmt::format("{}-XXXXXX{}", header.pid, kLogExtension);
  descriptor_ = mkostemps(name.data(), kLogExtension.size(), O_CLOEXEC);
  if (descriptor_ < 0 || write(descriptor_, &header, sizeof header) != sizeof header)
    fail("cannot write a profile in '{}': {}; name a folder that exists and is writable",
         folder.string(), std::strerror(errno));
  path_ = name;
  header_ = static_cast<LogHeader*>(map(0, sizeof header));
  moveWindow(0);
}

LogWriter::~LogWriter() {
  munmap(window_, window_bytes_);
  munmap(header_, sizeof *header_);
  close(descriptor_);
}

void* LogWriter::map(uint64_t offset, size_t bytes) {
  // Reserved first, since a store to a hole on a full disk is a SIGBUS.
  int error = posix_fallocate(descriptor_, offset, bytes);
  void* address = MAP_FAILED;
  if (error == 0)
    address = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_, offset);
  if (address == MAP_FAILED)
    fail("cannot extend the profile '{}': {}; record it on a disk with more room", path_.string(),
         std::strerror(error != 0 ? error : errno));
  return address;
}

void LogWriter::moveWindow(size_t needed) {
  uint64_t offset = pageBelow(header_->length);
  size_t bytes = kWindow + pageAbove(needed + 1);
  auto* window = static_cast<char*>(map(offset, bytes));
  if (window_) munmap(window_, window_bytes_);
  window_ = window;
  window_offset_ = offset;
  window_bytes_ = bytes;
  next_ = window_ + (header_->length - offset);
}

void LogWriter::finish() {
  header_->finished = 1;
  // Readers go by the header, so a failure here only leaves the file longer than it need be.
  [[maybe_unused]] int ignored = ftruncate(descriptor_, header_->length);
}

}  // namespace ferry::profile
