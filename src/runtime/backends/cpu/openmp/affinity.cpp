// The device binds no thread to a place, so it has no places. The affinity format still works.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <mutex>
#include <string>

#include "runtime/backends/cpu/machine.h"
#include "runtime/backends/cpu/openmp/entry_points.h"
#include "runtime/backends/cpu/openmp/team.h"

namespace ferry::backends::cpu {
namespace {

class StoredFormat {
 public:
  std::string get() {
    std::scoped_lock lock(lock_);
    return text_;
  }
  void set(const char* text) {
    std::scoped_lock lock(lock_);
    text_ = text;
  }

 private:
  Lock lock_;
  std::string text_ = "team %t thread %n of %N on %A";
};

StoredFormat& storedFormat() {
  static StoredFormat format;
  return format;
}

std::string processorList() {
  std::string list;
  for (int processor = 0; processor < CPU_SETSIZE; processor++)
    if (CPU_ISSET(processor, &machine().processors))
      list += fmt::format("{}{}", list.empty() ? "" : ",", processor);
  return list;
}

std::string field(std::string_view name) {
  const Thread& thread = currentThread();
  const Team& team = thread.team;
  auto is = [&](std::string_view letter, std::string_view word) {
    return name == letter || name == word;
  };
  if (is("t", "team_num")) return std::to_string(team.group.team_number);
  if (is("T", "num_teams")) return std::to_string(team.group.team_count);
  if (is("L", "nesting_level")) return std::to_string(team.level);
  if (is("n", "thread_num")) return std::to_string(thread.number);
  if (is("N", "num_threads")) return std::to_string(team.size);
  if (is("a", "ancestor_tnum")) return team.parent ? std::to_string(team.parent->number) : "-1";
  if (is("P", "process_id")) return std::to_string(getpid());
  if (is("i", "native_thread_id")) return std::to_string(gettid());
  if (is("A", "thread_affinity")) return processorList();
  if (!is("H", "host")) return name == "%" ? "%" : "undefined";
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return host.data();
}

// Consumes "[0][.][WIDTH]LETTER" or "[0][.][WIDTH]{WORD}".
std::string expandField(std::string_view& rest) {
  auto take = [&](size_t count) {
    std::string_view taken = rest.substr(0, count);
    rest.remove_prefix(taken.size());
    return taken;
  };
  auto skip = [&](char mark) { return rest.starts_with(mark) && !take(1).empty(); };
  bool zeros = skip('0'), right = skip('.');
  std::string digits(take(rest.find_first_not_of("0123456789")));
  size_t width = std::min(std::strtoul(digits.c_str(), nullptr, 10), 4096UL);
  bool braced = skip('{');
  std::string value = field(take(braced ? rest.find('}') : 1));
  if (braced) skip('}');
  std::string padding(width - std::min(width, value.size()), zeros && right ? '0' : ' ');
  return right ? padding + value : value + padding;
}

std::string expand(const char* format) {
  std::string pattern = format && *format ? format : storedFormat().get(), text;
  for (std::string_view rest = pattern; !rest.empty();) {
    char next = rest.front();
    rest.remove_prefix(1);
    text += next == '%' ? expandField(rest) : std::string(1, next);
  }
  return text;
}

size_t copyOut(const std::string& text, char* buffer, size_t size) {
  if (buffer && size != 0) buffer[text.copy(buffer, size - 1)] = '\0';
  return text.size();
}

void setFormat(const char* format) { storedFormat().set(format); }
size_t getFormat(char* buffer, size_t size) { return copyOut(storedFormat().get(), buffer, size); }
void display(const char* format) { std::puts(expand(format).c_str()); }

size_t capture(char* buffer, size_t size, const char* format) {
  return copyOut(expand(format), buffer, size);
}

int32_t none() { return 0; }
void emptyList() {}

}  // namespace

// LLVM's omp.h renames the routines that take a C string to ompc_*.
EntryPoints affinityEntryPoints() {
  return {{"omp_get_proc_bind", none},
          {"omp_get_num_places", none},
          {"omp_get_place_num_procs", none},
          {"omp_get_partition_num_places", none},
          {"omp_get_place_num", +[] { return -1; }},
          {"omp_get_place_proc_ids", emptyList},
          {"omp_get_partition_place_nums", emptyList},
          {"ompc_set_affinity_format", setFormat},
          {"ompc_get_affinity_format", getFormat},
          {"ompc_display_affinity", display},
          {"ompc_capture_affinity", capture}};
}

}  // namespace ferry::backends::cpu
