// All the fibers of a system thread form one ring, those of nested regions too, since any of them
// may hold a lock that another wants.
#include "runtime/backends/cpu/fibers.h"

#include <cxxabi.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <span>
#include <utility>

#include "runtime/backends/common/fiber.h"
#include "runtime/backends/common/processor.h"
#include "runtime/backends/cpu/fiber_stacks.h"
#include "runtime/backends/cpu/openmp/team.h"

namespace ferry::backends::cpu {
namespace {

constexpr uint32_t kPollsPerTurn = 32;
// In rounds of the ring in which nothing happened.
constexpr uint32_t kSpinningRounds = 8, kYieldingRounds = 256;
constexpr useconds_t kNap = 50;

// One call of runAsFibers.
struct Crew {
  Crew* outer;
  Work work;
  Range unstarted;
  uint32_t fibers = 0;  // besides the caller
};

// It lies on its own stack.
struct Member {
  Fiber suspended = nullptr;
  Member* next = this;
  Member* previous = this;
  Crew* crew = nullptr;  // the innermost
  bool has_fiber_stack = false;
};

// The exceptions being handled, as the Itanium C++ ABI lays them out.
struct Exceptions {
  void* caught;
  unsigned uncaught;
};

struct Ring {
  Member* running = nullptr;
  Exceptions* exceptions = nullptr;
  int* error_number = nullptr;
  std::span<std::byte> kept;
  uint32_t size = 1;
  uint32_t polls = 0;
  uint32_t idle_turns = 0;
  uint32_t idle_rounds = 0;
};

constinit thread_local Ring ring;

// What belongs to a fiber and is kept by the system thread. Puts it back when the fiber goes on.
class Suspension {
 public:
  // `room` is for the ring's kept variable.
  Suspension(Ring& own, std::byte* room)
      : ring_(own),
        thread_(currentThread()),
        exceptions_(std::exchange(*own.exceptions, {})),
        error_number_(*own.error_number),
        kept_(room, own.kept.size()) {
    std::ranges::copy(own.kept, room);
    std::ranges::fill(own.kept, std::byte{});
  }
  ~Suspension() {
    std::ranges::copy(kept_, ring_.kept.begin());
    makeCurrent(thread_);
    *ring_.exceptions = exceptions_;
    *ring_.error_number = error_number_;
  }

 private:
  Ring& ring_;
  Thread& thread_;
  Exceptions exceptions_;
  int error_number_;
  std::span<std::byte> kept_;
};

void runUnstarted(Crew& crew) {
  while (crew.unstarted.begin < crew.unstarted.end) {
    endWait();
    crew.work(crew.unstarted.begin++);
  }
  endWait();
}

Crew* crewWithUnstarted(const Member& member) {
  Crew* crew = member.crew;
  while (crew && crew->unstarted.begin == crew->unstarted.end) crew = crew->outer;
  return crew;
}

struct Start {
  Crew* crew;
  FiberStack* stack;
};

void runFiber(void* argument) {
  auto [crew, stack] = *static_cast<Start*>(argument);
  Ring& own = ring;
  Member self{
      .next = own.running->next, .previous = own.running, .crew = crew, .has_fiber_stack = true};
  own.running = self.next->previous = self.previous->next = &self;
  own.size++, crew->fibers++;
  runUnstarted(*crew);
  own.size--, crew->fibers--;
  self.next->previous = self.previous;
  own.running = self.previous->next = self.next;
  releaseFiberStack(*stack);
  switchFiber(&self.suspended, own.running->suspended);
}

void yield(Ring& own) {
  Member& self = *own.running;
  Crew* crew = crewWithUnstarted(self);
  if (!crew && self.next == &self) return;
  Suspension suspension(own, static_cast<std::byte*>(__builtin_alloca(own.kept.size())));
  if (crew) {
    Start start{crew, &takeFiberStack()};
    startFiber(&self.suspended, topOf(*start.stack), runFiber, &start);
  } else {
    own.running = self.next;
    switchFiber(&self.suspended, self.next->suspended);
  }
}

void rest(uint32_t rounds) {
  if (rounds < kSpinningRounds)
    pauseInSpin();
  else if (rounds < kYieldingRounds)
    sched_yield();
  else
    usleep(kNap);
}

}  // namespace

void runAsFibers(Range indices, Work work) {
  Ring& own = ring;
  Member first;
  bool outermost = !own.running;
  if (outermost)
    own = {.running = &first,
           .exceptions = reinterpret_cast<Exceptions*>(__cxxabiv1::__cxa_get_globals()),
           .error_number = &errno};
  Member& self = *own.running;
  Crew crew{.outer = self.crew, .work = work, .unstarted = indices};
  self.crew = &crew;
  runUnstarted(crew);
  yieldUntil([&] { return crew.fibers == 0; });
  self.crew = crew.outer;
  if (outermost) own.running = nullptr;
}

bool sharesSystemThread() {
  const Ring& own = ring;
  return own.running && (own.size > 1 || crewWithUnstarted(*own.running));
}

void keepWithFiber(void* variable, size_t bytes) {
  ring.kept = {static_cast<std::byte*>(variable), bytes};
}

bool isOnFiberStack() { return ring.running && ring.running->has_fiber_stack; }

void yieldWhileWaiting() {
  Ring& own = ring;
  if (++own.idle_turns > own.size) {
    own.idle_turns = 0;
    rest(own.idle_rounds++);
  }
  yield(own);
}

void endWait() {
  Ring& own = ring;
  own.polls = own.idle_turns = own.idle_rounds = 0;
}

void yieldNowAndThen() {
  Ring& own = ring;
  if (!own.running || ++own.polls < kPollsPerTurn) return;
  endWait();
  yield(own);
}

}  // namespace ferry::backends::cpu
