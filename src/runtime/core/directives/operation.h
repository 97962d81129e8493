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
        steps_wanted(traced && events::anyWantsSteps(device.number())),
        fork_delay_(stream),
        site_(site),
        kind_(kind) {
    work.plan.record_changes = traced;
  }

  // Runs `body` between the events that begin and end the directive. An error ends the program.
  template <typename Body>
  void run(const abi::Items& items, const abi::KernelInfo* kernel, Body&& body) {
    guard([&] {
      if (traced) [[unlikely]]
        reportBeginning(items, kernel);
      body();
      if (traced) [[unlikely]]
        events::emit(&events::Listener::directiveDone, event());
    });
  }
  // The same for what a directive left undone when it returned. `event` is what it had then.
  template <typename Body>
  void resume(const std::optional<events::Directive>& event, Body&& body) {
    event_ = event;
    guard(body);
  }

  // Locks the data environment, once no other thread is copying what work.clauses name.
  LockedData lockData() {
    LockedData data = device.data();
    if (!data->in_flight.empty()) [[unlikely]]
      Flight::awaitOthers(data, work.clauses);
    return data;
  }
  // Does what work.plan says, and waits for it. The lock may be released in between.
  void carryOut(LockedData& data) {
    if (!work.plan.idle() || traced) carryOutSteps(data);
  }
  // Two steps of that, for a caller that waits by itself.
  void prepareEntries();
  void enqueue(const mapping::Plan& plan) {
    if (traced) [[unlikely]]
      return enqueueTraced(plan);
    stream.transfer(plan);
  }

  // While `traced`: queues and reports copies that `enqueue_all` can queue together.
  void tracedCopies(std::span<const events::Copy> copies, const std::function<void()>& enqueue_all);
  const CallSite& site() const { return site_; }
  const events::Directive& event() const { return *event_; }

  Device& device;
  Stream& stream;
  Workspace& work;
  const bool traced;
  const bool steps_wanted;  // see events::Listener::wantsSteps

 private:
  template <typename Body>
  void guard(Body&& body) {
    try {
      body();
    } catch (const mapping::Refusal& refusal) {
      abandon(explain(refusal));
    } catch (const std::exception& error) {
      abandon(error);
    }
  }

  void carryOutSteps(LockedData& data);
  void transfer();
  void freeRemoved(LockedData& data);
  void reportBeginning(const abi::Items& items, const abi::KernelInfo* kernel);
  void reportChanges();
  void enqueueTraced(const mapping::Plan& plan);
  void enqueuePart(const mapping::Plan& part);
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
