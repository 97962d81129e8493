// What a profile says. Each process writes a log of its own: a header, then records in the order
// in which things finished. A record is its index in `Record`, then the members that its fields()
// lists: numbers as LEB128, times as differences from the time before, hashes as 8 bytes, and
// strings and lists after their length.
//
// Logs are stored by users: change no record, and add new ones at the end, with a new
// kLogFormatVersion. Version 2 added QueueChange and KernelDetails.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

#include "runtime/events/events.h"

namespace ferry::profile {

inline constexpr uint32_t kLogFormatVersion = 2;
inline constexpr std::string_view kLogExtension = ".ferryprofile";
// Names the folder in which the runtime writes its logs.
inline constexpr const char* kLogFolderVariable = "FERRY_PROFILE";

struct LogHeader {
  std::array<char, 8> magic = {'F', 'E', 'R', 'R', 'Y', 'P', 'R', 'F'};
  uint32_t version = kLogFormatVersion;
  uint32_t pid = 0;
  uint64_t length = 0;       // of the file's whole records; a killed process leaves it right
  int64_t clock_offset = 0;  // from the log's times to the calendar's, which nodes share
  uint64_t start = 0;
  int32_t rank = -1;
  uint32_t finished = 0;
  std::array<char, 64> program{};
  std::array<char, 64> host{};
};

struct Time {
  uint64_t nanoseconds = 0;
};

struct Hash {
  uint64_t bits = 0;
  bool operator==(const Hash&) const = default;
};

#define FERRY_FIELDS(...)                         \
  auto fields() { return std::tie(__VA_ARGS__); } \
  auto fields() const { return std::tie(__VA_ARGS__); }

struct Device {
  uint32_t number = 0;
  std::string name;
  std::string arch;
  uint32_t compute_units = 0;
  uint32_t threads_per_unit = 0;
  FERRY_FIELDS(number, name, arch, compute_units, threads_per_unit)
};

// A directive, or one variable of one. Sites and kernels are numbered from 0 as they appear.
struct Site {
  events::DirectiveKind kind = events::DirectiveKind::Target;
  std::string file;
  uint32_t line = 0;
  std::string variable;    // "x"
  std::string expression;  // "x[0:n]"
  FERRY_FIELDS(kind, file, line, variable, expression)
};

struct Kernel {
  std::string name;
  std::string file;
  uint32_t line = 0;
  abi::KernelMode mode = abi::KernelMode::Generic;
  uint32_t registers = 0;
  uint64_t shared_bytes = 0;
  FERRY_FIELDS(name, file, line, mode, registers, shared_bytes)
};

// The time that a host thread spent in a directive.
struct Directive {
  uint32_t site = 0;
  uint32_t thread = 0;
  Time start;
  uint64_t duration = 0;
  FERRY_FIELDS(site, thread, start, duration)
};

// `host` is 0 for memory that no variable is mapped to.
struct Allocate {
  uint32_t device = 0;
  uint32_t site = 0;
  uint64_t host = 0;
  uint64_t bytes = 0;
  uint64_t duration = 0;
  FERRY_FIELDS(device, site, host, bytes, duration)
};

struct Free {
  uint32_t device = 0;
  uint64_t host = 0;
  uint64_t duration = 0;
  FERRY_FIELDS(device, host, duration)
};

// Host memory that kernels use in place.
struct ZeroCopy {
  uint32_t device = 0;
  uint32_t site = 0;
  uint64_t host = 0;
  uint64_t bytes = 0;
  FERRY_FIELDS(device, site, host, bytes)
};

// `host` is 0, and the content unknown, unless a mapped variable is copied.
struct Copy {
  uint32_t device = 0;
  uint32_t site = 0;
  hal::Direction direction = hal::Direction::HostToDevice;
  uint64_t host = 0;
  uint64_t bytes = 0;
  Hash content;
  Time start;
  uint64_t duration = 0;
  FERRY_FIELDS(device, site, direction, host, bytes, content, start, duration)
};

struct Launch {
  uint32_t device = 0;
  uint32_t kernel = 0;
  uint32_t teams = 0;
  uint32_t threads = 0;
  uint64_t trip_count = 0;
  uint64_t migrated_pages = 0;
  std::vector<uint64_t> reaches;  // a host address in each variable that it is handed
  Time start;
  uint64_t duration = 0;
  FERRY_FIELDS(device, kernel, teams, threads, trip_count, migrated_pages, reaches, start, duration)
};

// A device address was stored on the device, or handed to the program. From then on a kernel may
// reach more than it is handed; in the second case, so may code that Ferry does not see.
struct Escape {
  uint32_t device = 0;
  bool to_program = false;
  FERRY_FIELDS(device, to_program)
};

// The copies and launches that follow ran on this queue of their device. The first is 0.
struct QueueChange {
  uint32_t queue = 0;
  FERRY_FIELDS(queue)
};

// More about a kernel, from its abi::KernelInfo.
struct KernelDetails {
  uint32_t kernel = 0;
  uint32_t max_threads = 0;
  bool has_inner_loop = false;
  std::string body_function;
  FERRY_FIELDS(kernel, max_threads, has_inner_loop, body_function)
};

#undef FERRY_FIELDS

using Record = std::variant<Device, Site, Kernel, Directive, Allocate, Free, ZeroCopy, Copy, Launch,
                            Escape, QueueChange, KernelDetails>;

}  // namespace ferry::profile
