#include "runtime/backends/cpu/crash.h"

#include <fmt/format.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <utility>

#include "runtime/backends/common/fault_signals.h"
#include "runtime/backends/common/processor.h"
#include "runtime/backends/cpu/fibers.h"
#include "runtime/backends/cpu/machine.h"

namespace ferry::backends::cpu {
namespace {

// The program's own handlers run on it too.
constexpr size_t kSignalStackBytes = 256 << 10;
// Linux maps nothing below this, so a field of a null pointer lands here.
constexpr uintptr_t kNullBytes = 64 << 10;
// Kernels touch a large frame a page at a time, so an overflow strikes this near the stack pointer.
constexpr uintptr_t kNearStackPointer = 16 << 10;

struct SystemThread {
  const abi::KernelInfo* kernel = nullptr;
  bool prepared = false;
  bool is_worker = false;
};

constinit thread_local SystemThread this_thread;

// Large enough never to need the heap, which the kernel may have damaged.
using Text = fmt::basic_memory_buffer<char, 8192>;

template <typename... Args>
void add(Text& text, fmt::format_string<Args...> format, Args&&... args) {
  fmt::format_to(fmt::appender(text), format, std::forward<Args>(args)...);
}

uintptr_t addressOf(const siginfo_t& fault) { return reinterpret_cast<uintptr_t>(fault.si_addr); }

// An address that the processor cannot even form is reported as 0, by the kernel itself.
bool hasAddress(const siginfo_t& fault) {
  return (fault.si_signo == SIGSEGV || fault.si_signo == SIGBUS) && fault.si_code != SI_KERNEL;
}

bool isNullPointer(const siginfo_t& fault) {
  return hasAddress(fault) && addressOf(fault) < kNullBytes;
}

bool isStackOverflow(const siginfo_t& fault, const ucontext_t& context) {
  uintptr_t stack_pointer = stackPointerOf(context);
  return hasAddress(fault) &&
         addressOf(fault) - stack_pointer + kNearStackPointer < 2 * kNearStackPointer;
}

void explainStackOverflow(Text& text) {
  add(text,
      "stack overflow in this region on the cpu device; recurse less deeply, move large local "
      "arrays into mapped memory, or raise ");
  size_t workers = machine().stack_bytes >> 20;
  rlimit limit{};
  getrlimit(RLIMIT_STACK, &limit);
  if (isOnFiberStack())
    add(text, "OMP_STACKSIZE (a thread that shares its core now has {} MiB)",
        machine().fiber_stack_bytes >> 20);
  else if (this_thread.is_worker)
    add(text, "OMP_STACKSIZE (a worker now has {} MiB)", workers);
  else if (gettid() == getpid())
    add(text, "`ulimit -s` (now {} KiB) and, for the workers, OMP_STACKSIZE (now {} MiB)",
        limit.rlim_cur >> 10, workers);
  else
    add(text,
        "the stack of the thread that meets the directive: OMP_STACKSIZE sets it in a host "
        "parallel region, and `ulimit -s` elsewhere");
}

void explain(Text& text, const siginfo_t& fault, const ucontext_t& context) {
  if (isStackOverflow(fault, context)) return explainStackOverflow(text);
  constexpr std::string_view kWhere = "in this region on the cpu device";
  constexpr std::string_view kChecker = "-fsanitize=offload finds the line";
  std::string_view access = faultingAccessOf(context);
  if (isNullPointer(fault))
    add(text,
        "null pointer dereferenced {}: {} at {:#x}; check that its data is allocated and mapped; "
        "{}",
        kWhere, access, addressOf(fault), kChecker);
  else if (hasAddress(fault))
    add(text, "invalid address {}: {} at {:#x}; check the pointer and the index; {}", kWhere,
        access, addressOf(fault), kChecker);
  else if (fault.si_signo == SIGFPE && fault.si_code == FPE_INTDIV)
    add(text, "integer division by zero, or overflow, {}; check the divisor", kWhere);
  else if (fault.si_signo == SIGFPE)
    add(text, "a floating-point exception that the program asked to trap, {}", kWhere);
  else if (isTrap(fault))
    add(text,
        "a trap or an illegal instruction {}; look for undefined behaviour, such as a null pointer "
        "or a missing return, or for a -march that this processor lacks",
        kWhere);
  else
    add(text, "invalid or misaligned address {}; check the pointer and the index; {}", kWhere,
        kChecker);
}

void onFault(const siginfo_t& fault, const ucontext_t& context) {
  const abi::KernelInfo* kernel = this_thread.kernel;
  if (!kernel) return;
  // The program's handler may repair any other fault, say by unprotecting a page.
  bool handled = programHandles(fault.si_signo);
  if (handled && !isNullPointer(fault) && !isStackOverflow(fault, context)) return;

  static constinit std::atomic<pid_t> reporter = 0;
  if (pid_t first = 0; reporter.compare_exchange_strong(first, gettid())) {
    Text text;
    if (kernel->file.empty())
      add(text, "ferry: error: ");
    else
      add(text, "{}:{}: error: ", kernel->file, kernel->line);
    explain(text, fault, context);
    text.push_back('\n');
    std::fflush(nullptr);
    std::fwrite(text.data(), 1, text.size(), stderr);
  } else if (first != gettid() && !handled) {
    while (true) pause();
  }
  if (!handled) _exit(EXIT_FAILURE);
}

void dropSignalStack(void* memory) {
  stack_t stack{}, none{.ss_flags = SS_DISABLE};
  if (sigaltstack(nullptr, &stack) == 0 && stack.ss_sp == memory) sigaltstack(&none, nullptr);
  munmap(memory, kSignalStackBytes);
}

// A handler cannot run on a stack that has overflowed.
[[gnu::noinline]] void prepareThread(bool is_worker) {
  static const pthread_key_t at_thread_exit = [] {
    catchFaults(onFault);
    pthread_key_t key = 0;
    pthread_key_create(&key, dropSignalStack);
    return key;
  }();
  this_thread.prepared = true;
  this_thread.is_worker = is_worker;
  stack_t stack{};
  if (sigaltstack(nullptr, &stack) != 0 || !(stack.ss_flags & SS_DISABLE)) return;
  void* memory = mmap(nullptr, kSignalStackBytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
  if (memory == MAP_FAILED) return;
  stack = {.ss_sp = memory, .ss_size = kSignalStackBytes};
  sigaltstack(&stack, nullptr);
  pthread_setspecific(at_thread_exit, memory);
}

}  // namespace

InKernel::InKernel(const abi::KernelInfo* kernel, bool on_worker)
    : running_(this_thread.kernel), outer_(std::exchange(running_, kernel)) {
  if (!this_thread.prepared) [[unlikely]]
    prepareThread(on_worker);
}

const abi::KernelInfo* InKernel::current() { return this_thread.kernel; }

}  // namespace ferry::backends::cpu
