#include "device/fortran/statement.h"

// Each back end's runtime supplies these two.
extern "C" {
void __ferry_post_fortran(void* bytes, uint32_t size);
[[noreturn]] void __ferry_exit(int status);
}

namespace ferry::fortranrt {
namespace {

using abi::fortran::Step;

uint64_t statements_begun = 0;

[[noreturn, gnu::noinline, gnu::cold]] void stop(Place place, Action action, int code, Text text,
                                                 int status) {
  Statement statement(place);
  statement.add(action, code, text);
  statement.finish();
  __ferry_exit(status);
}

Action stopAction(bool is_error, bool quiet) {
  if (quiet) return Action::QuietStop;
  return is_error ? Action::ErrorStop : Action::Stop;
}

}  // namespace

Statement::Statement(Place place) : place_(place) {
  piece_.header.version = abi::fortran::kFormatVersion;
  // The variable's address keeps the numbers of different images and devices apart.
  piece_.header.statement = (reinterpret_cast<uint64_t>(&statements_begun) << 20) +
                            __atomic_fetch_add(&statements_begun, 1, __ATOMIC_RELAXED);
  add(Action::File, place.line, textOf(place.file));
}

void Statement::add(Action action, int64_t number, Text text) {
  Step step{action, 0, number, text.length};
  append(&step, sizeof step);
  append(text.letters, text.length);
  pad(text.length);
}

void Statement::addItems(const Descriptor& items) {
  int64_t count = items.size();
  Step step{Action::Items, static_cast<int32_t>(items.type), count, count * items.element_bytes};
  append(&step, sizeof step);
  for (int64_t i = 0; i < count; i++) append(items.at(i), items.element_bytes);
  pad(step.text_bytes);
}

[[gnu::noinline]] void Statement::append(const void* bytes, uint64_t count) {
  for (uint64_t i = 0; i < count; i++) {
    if (used_ == kRoom) post(/*last=*/0);
    piece_.bytes[used_++] = static_cast<const char*>(bytes)[i];
  }
}

void Statement::pad(uint64_t text_bytes) {
  uint64_t zeros = 0;
  append(&zeros, abi::fortran::padded(text_bytes) - text_bytes);
}

void Statement::handleErrors() {
  handles_errors_ = true;
  add(Action::HandleErrors, 0);
}

int Statement::finish() {
  if (used_ != 0) post(handles_errors_ ? abi::fortran::kAsks : 1);
  return piece_.header.last == abi::fortran::kAnswered ? static_cast<int>(piece_.header.statement)
                                                       : 0;
}

[[gnu::noinline]] void Statement::post(uint32_t last) {
  static_assert(sizeof piece_ <= abi::fortran::kLargestPiece);
  piece_.header.last = last;
  __ferry_post_fortran(&piece_, sizeof piece_.header + used_);
  used_ = 0;
}

void fault(Place place, const char* message) { stop(place, Action::Fault, 0, textOf(message), 1); }

extern "C" {

[[noreturn]] void _FortranAStopStatement(int code, bool is_error, bool quiet) {
  stop({}, stopAction(is_error, quiet), code, {}, code);
}

[[noreturn]] void _FortranAStopStatementText(const char* text, size_t length, bool is_error,
                                             bool quiet) {
  stop({}, stopAction(is_error, quiet), 0, {text, length}, is_error);
}

[[noreturn]] void _FortranAExit(int status) { stop({}, Action::QuietStop, status, {}, status); }

[[noreturn]] void _FortranAAbort() { fault({}, "a kernel called ABORT"); }

[[noreturn]] void _FortranAReportFatalUserError(const char* message, const char* file, int line) {
  fault({file, line}, message);
}

}  // extern "C"

}  // namespace ferry::fortranrt
