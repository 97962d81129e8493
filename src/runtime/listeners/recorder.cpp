#include "runtime/listeners/recorder.h"

#define XXH_INLINE_ALL
#include <fmt/core.h>
#include <pthread.h>
#include <unistd.h>
#include <xxhash.h>

#include <cstdlib>
#include <map>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <utility>

#include "abi/offload.h"
#include "runtime/events/stream.h"
#include "runtime/listeners/thread_number.h"
#include "runtime/profile/chrome_trace.h"
#include "runtime/profile/log_writer.h"
#include "support/clock.h"
#include "support/error.h"
#include "support/launcher.h"

namespace ferry::listeners {
namespace {

using events::Directive;

uint64_t numberOf(const void* address) { return reinterpret_cast<uintptr_t>(address); }

// A region in a library's template is placed at the lambda that the program gave it.
SourceLocation placeOf(const Directive& directive) {
  if (directive.kernel && directive.kernel->body_line != 0)
    return {directive.kernel->body_file, directive.kernel->body_line};
  return {std::string(directive.place.file()), directive.place.line()};
}

// One process's log, and the numbers that it has given to sites and kernels.
class Log {
 public:
  explicit Log(const std::filesystem::path& folder) : writer(folder) {}

  uint32_t site(const Directive& directive, events::Variable variable = {}) {
    auto [found, fresh] = sites_.try_emplace(
        {directive.place.encoded, variable.encoded, directive.kind, directive.kernel}, site_count_);
    if (!fresh) return found->second;
    SourceLocation place = placeOf(directive);
    writer.append(profile::Site{directive.kind, place.file, place.line,
                                std::string(variable.name()), std::string(variable.expression())});
    return site_count_++;
  }

  uint32_t kernel(const Directive& directive, const abi::KernelInfo& info) {
    auto [found, fresh] = kernels_.try_emplace(&info, kernel_count_);
    if (!fresh) return found->second;
    SourceLocation place = placeOf(directive);
    if (!place.known()) place = {info.file, info.line};
    writer.append(profile::Kernel{info.name, place.file, place.line, info.mode, info.registers,
                                  info.shared_bytes});
    writer.append(profile::KernelDetails{kernel_count_, info.max_threads, info.has_inner_loop,
                                         info.body_function});
    return kernel_count_++;
  }

  void turnToQueueOf(const Directive& directive) {
    if (std::exchange(queue_, directive.queue) != directive.queue)
      writer.append(profile::QueueChange{queue_});
  }

  // The next library to be loaded may reuse the addresses that these are known by.
  void forgetAddresses() {
    sites_.clear();
    kernels_.clear();
  }

  profile::LogWriter writer;
  profile::Launch launch;  // reused, so that recording one allocates nothing

 private:
  using SiteKey =
      std::tuple<const char*, const char*, events::DirectiveKind, const abi::KernelInfo*>;

  std::map<SiteKey, uint32_t> sites_;
  std::map<const abi::KernelInfo*, uint32_t> kernels_;
  uint32_t site_count_ = 0;
  uint32_t kernel_count_ = 0;
  uint32_t queue_ = 0;
};

struct ThreadTimes {
  uint64_t directive_began;
  uint64_t last_event;
};

constinit thread_local ThreadTimes times{};

// Allocations report no time of their own: each is charged with the time since the event before.
uint64_t timeSinceLastEvent() {
  uint64_t now = monotonicNanoseconds();
  return now - std::min(now, std::exchange(times.last_event, now));
}

// An is_device_ptr item arrives as a plain value. An integer that large is rare, and a double's
// bits are larger still.
bool mayBeAddress(const events::Clause& clause) {
  return clause.bytes == 8 && numberOf(clause.begin) >> 32 != 0 &&
         numberOf(clause.begin) >> 48 == 0;
}

// Whether findings can be about it.
bool isOfMappedVariable(const Directive& directive, const events::Copy& copy) {
  return copy.purpose == events::CopyPurpose::Data &&
         directive.kind != events::DirectiveKind::Routine;
}

profile::Hash hashOnHost(const events::Copy& copy) {
  uint64_t hash = 0;
  for (size_t index = 0; index < copy.rows; index++) {
    events::Copy row = copy.row(index);
    hash = XXH3_64bits_withSeed(copy.direction == hal::Direction::HostToDevice ? row.from : row.to,
                                row.bytes, hash);
  }
  return {hash};
}

class Recorder : public events::Listener {
 public:
  // With a trace file, the log is only a step towards it.
  Recorder(std::filesystem::path folder, std::filesystem::path trace)
      : folder_(std::move(folder)), trace_(std::move(trace)), log_(folder_) {}

  void beforeFork() { mutex_.lock(); }
  void afterForkInParent() { mutex_.unlock(); }
  void afterForkInChild() {
    log_.reset();
    if (!trace_.empty())
      trace_.replace_extension(fmt::format("{}{}", getpid(), trace_.extension().string()));
    mutex_.unlock();
  }

 private:
  // A forked child starts its log only if it has something to record.
  template <typename Write>
  void record(Write write) {
    std::scoped_lock lock(mutex_);
    if (ended_) return;
    if (!log_) {
      log_.emplace(folder_);
      for (const profile::Device& device : devices_) log_->writer.append(device);
    }
    write(*log_);
  }

  void deviceStarted(int device, const hal::DeviceInfo& info) override {
    record([&](Log& log) {
      devices_.push_back({static_cast<uint32_t>(device), info.name, info.arch.name(),
                          info.compute_units, info.max_threads_per_unit});
      log.writer.append(devices_.back());
    });
  }

  void imageUnloaded(int /*device*/, const abi::Image& /*image*/) override {
    std::scoped_lock lock(mutex_);
    if (log_) log_->forgetAddresses();
  }

  void directiveBegins(const Directive& /*directive*/) override {
    times.directive_began = times.last_event = monotonicNanoseconds();
  }

  void directiveDone(const Directive& directive) override {
    uint64_t duration = monotonicNanoseconds() - times.directive_began;
    record([&](Log& log) {
      for (const events::Clause& clause : directive.clauses)
        if (clause.type & abi::map::kReturnAddress)
          log.writer.append(profile::Escape{deviceOf(directive), true});
      log.writer.append(profile::Directive{
          log.site(directive), threadNumber(), {times.directive_began}, duration});
    });
  }

  void mappingChanged(const Directive& directive, const events::Mapping& mapping,
                      events::MappingChange change) override {
    if (change != events::MappingChange::Created || mapping.host != mapping.device) return;
    record([&](Log& log) {
      log.writer.append(profile::ZeroCopy{deviceOf(directive),
                                          log.site(directive, mapping.variable),
                                          numberOf(mapping.host), mapping.bytes});
    });
  }

  void allocated(const Directive& directive, const events::Allocation& allocation) override {
    uint64_t duration = timeSinceLastEvent();
    record([&](Log& log) {
      log.writer.append(profile::Allocate{deviceOf(directive),
                                          log.site(directive, allocation.variable),
                                          numberOf(allocation.host), allocation.bytes, duration});
    });
  }

  void freed(const Directive& directive, const events::Allocation& allocation) override {
    profile::Free free{deviceOf(directive), numberOf(allocation.host), timeSinceLastEvent()};
    record([&](Log& log) { log.writer.append(free); });
  }

  // By the time that it is done, its region's results may have overwritten the source.
  void copyBegins(const Directive& directive, const events::Copy& copy) override {
    if (directive.stepwise || copy.direction != hal::Direction::HostToDevice ||
        !isOfMappedVariable(directive, copy))
      return;
    profile::Hash content = hashOnHost(copy);
    std::scoped_lock lock(mutex_);
    sent_.emplace(copy.id, content);
  }

  void copyDone(const Directive& directive, const events::Copy& copy) override {
    if (copy.purpose == events::CopyPurpose::AttachPointer)
      return record([&](Log& log) { log.writer.append(profile::Escape{deviceOf(directive)}); });
    profile::Copy done{.device = deviceOf(directive),
                       .direction = copy.direction,
                       .bytes = copy.bytes,
                       .start = {copy.time.start},
                       .duration = copy.time.end - copy.time.start};
    bool sent = copy.direction == hal::Direction::HostToDevice;
    if (isOfMappedVariable(directive, copy)) {
      done.host = numberOf(sent ? copy.from : copy.to);
      if (!sent || directive.stepwise) done.content = hashOnHost(copy);
    }
    times.last_event = monotonicNanoseconds();
    record([&](Log& log) {
      if (auto hashed = sent_.extract(copy.id)) done.content = hashed.mapped();
      done.site = log.site(directive, copy.variable);
      log.turnToQueueOf(directive);
      log.writer.append(done);
    });
  }

  void launchDone(const Directive& directive, const events::Launch& launch) override {
    times.last_event = directive.stepwise ? launch.time.end : monotonicNanoseconds();
    record([&](Log& log) {
      std::vector<uint64_t> reaches = std::move(log.launch.reaches);
      reaches.clear();
      for (const events::Clause& clause : directive.clauses) {
        if (!(clause.type & abi::map::kKernelParameter)) continue;
        if (!(clause.type & abi::map::kLiteral))
          reaches.push_back(numberOf(clause.begin));
        else if (mayBeAddress(clause))
          log.writer.append(profile::Escape{deviceOf(directive)});
      }
      // Descriptors that are passed by value hold addresses.
      if (!launch.kernel->descriptors.empty())
        log.writer.append(profile::Escape{deviceOf(directive)});
      log.turnToQueueOf(directive);
      log.launch = {deviceOf(directive),
                    log.kernel(directive, *launch.kernel),
                    launch.shape.teams,
                    launch.shape.threads,
                    launch.request.trip_count,
                    launch.migrated_pages,
                    std::move(reaches),
                    {launch.time.start},
                    launch.time.end - launch.time.start};
      log.writer.append(log.launch);
    });
  }

  void programEnds() override {
    std::scoped_lock lock(mutex_);
    ended_ = true;
    if (!log_) return;
    log_->writer.finish();
    if (!trace_.empty()) convertToTrace(log_->writer.path());
  }

  void convertToTrace(const std::filesystem::path& log) const {
    profile::ChromeTrace trace(trace_);
    for (profile::Process& process : profile::findProcesses(log))
      profile::replay(process, {&trace});
    trace.finish();
    std::filesystem::remove(log);
  }

  static uint32_t deviceOf(const Directive& directive) { return directive.device; }

  std::filesystem::path folder_;
  std::filesystem::path trace_;
  std::mutex mutex_;
  std::optional<Log> log_;
  std::vector<profile::Device> devices_;
  std::unordered_map<uint64_t, profile::Hash> sent_;  // by the id of a copy that is under way
  bool ended_ = false;
};

constinit std::array<Recorder*, 2> recorders{};

template <void (Recorder::*kStep)()>
void forEachRecorder() {
  for (Recorder* recorder : recorders)
    if (recorder) (recorder->*kStep)();
}

std::filesystem::path pathSetting(const char* variable) {
  const char* value = std::getenv(variable);
  return value && *value ? std::filesystem::absolute(value) : "";
}

}  // namespace

void installRecorder() {
  if (std::filesystem::path folder = pathSetting(profile::kLogFolderVariable); !folder.empty())
    events::subscribe(*(recorders[0] = new Recorder(folder, {})));
  if (std::filesystem::path trace = pathSetting("LIBOMPTARGET_PROFILE"); !trace.empty())
    events::subscribe(*(recorders[1] = new Recorder(trace.parent_path(), pathForThisRank(trace))));
  if (recorders[0] || recorders[1])
    pthread_atfork(forEachRecorder<&Recorder::beforeFork>,
                   forEachRecorder<&Recorder::afterForkInParent>,
                   forEachRecorder<&Recorder::afterForkInChild>);
}

}  // namespace ferry::listeners
