// One directive or routine at work on one device.
#pragma once

#include <exception>
#include <optional>

#include "abi/offload.h"
#include "runtime/core/devices/stream.h"
#include "runtime/core/directives/flight.h"
#include "runtime/core/fork.h"
#include "runtime/events/stream.h"
#include "support/error.h"

namespace ferry::runtime {

// Where an entry point was called from.
struct CallSite {
  const abi::Ident* ident = nullptr;
  const void* return_address = nullptr;
  bool nowait = false;

  events::Place place() const { return {ident ? ident->place : nullptr}; }
  SourceLocation location() const;
};

class Operation {
 public:
  Operation(events::DirectiveKind kind, Device& device, const CallSite& site,
            bool traced = events::listening())
      : device(device),
        stream(Stream::of(device)),
        work(stream.workspace()),
        traced(traced),
        fork_delay_(stream),
        site_(site),
        kind_(kind) {
    work.plan.record_changes = traced;
  }

  // Runs `body` between the events that begin and end the directive. An error ends the program.
  template <typename Body>
  void run(const abi::Items& items, const abi::KernelInfo* kernel, Body&& body) {
    try {
      if (traced) [[unlikely]]
        reportBeginning(items, kernel);
      body();
      if (traced) [[unlikely]]
        events::emit(&events::Listener::directiveDone, event());
    } catch (const mapping::Refusal& refusal) {
      abandon(explain(refusal));
    } catch (const std::exception& error) {
      abandon(error);
    }
  }

  // Locks the data environment, once no other thread is copying what work.clauses name.
  LockedData lockData() {
    LockedData data = device.data();
    if (!data->in_flight.empty()) [[unlikely]]
      Flight::awaitOthers(data, work.clauses);
    return data;
  }
  void planRegionExit(LockedData& data);
  // Does what work.plan says, and waits for it. The lock may be released in between.
  void carryOut(LockedData& data) {
    if (!work.plan.idle() || traced) carryOutSteps(data);
  }
  // The first step of that, for a caller that transfers by itself.
  void prepareCreated();

  // A copy that is timed, reported and complete on return. Only while `traced`.
  void tracedCopy(events::Copy copy);
  const CallSite& site() const { return site_; }
  const events::Directive& event() const { return *event_; }

  Device& device;
  Stream& stream;
  Workspace& work;
  const bool traced;

 private:
  void carryOutSteps(LockedData& data);
  void transfer();
  void freeRemoved(LockedData& data);
  void reportBeginning(const abi::Items& items, const abi::KernelInfo* kernel);
  void reportChanges();
  void reportCopies();
  void reportRemovals();
  Error explain(const mapping::Refusal& refusal);
  [[noreturn]] void abandon(const std::exception& error);

  ForkDelay fork_delay_;
  const CallSite& site_;
  events::DirectiveKind kind_;
  std::optional<events::Directive> event_;  // while traced
};

events::Mapping describeMapping(const mapping::Entry& entry);

}  // namespace ferry::runtime
