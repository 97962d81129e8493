// Performs on the host the output statements and stops that kernels have posted.
//
// Flang's runtime is linked into the user's program, not into Ferry's, so ferry-fc adds this file
// to each object that has device code. It needs only the C library and Flang's.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "abi/fortran_descriptor.h"
#include "abi/fortran_record.h"

using namespace ferry::abi::fortran;

extern "C" {
void* _FortranAioBeginExternalListOutput(int unit, const char* file, int line);
void* _FortranAioBeginExternalFormattedOutput(const char* format, size_t length, const Descriptor*,
                                              int unit, const char* file, int line);
void* _FortranAioBeginFlush(int unit, const char* file, int line);
bool _FortranAioSetAdvance(void* cookie, const char* answer, size_t length);
bool _FortranAioOutputDescriptor(void* cookie, const Descriptor& items);
void _FortranAioEnableHandlers(void* cookie, bool status, bool error, bool end, bool end_of_record,
                               bool message);
int _FortranAioEndIoStatement(void* cookie);
void _FortranAFlush(int unit);
}

namespace {

constexpr int kAllUnits = -1;

// A statement whose last piece has not come yet.
struct Pending {
  Pending* next;
  uint64_t statement;
  char* bytes;
  size_t size;
};

pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
Pending* pending = nullptr;
bool stopped = false;  // many threads may reach one STOP

struct Replay {
  char file[1024] = "";
  int line = 0;
  void* cookie = nullptr;

  void perform(const Step& step, const char* text);
  void outputItems(const Step& step, const char* values) const;
  void announceStop(const Step& step, const char* text) const;
};

void Replay::outputItems(const Step& step, const char* values) const {
  if (step.number == 0) return;
  ferry::abi::fortran::LocalDescriptor items(static_cast<ferry::abi::fortran::Type>(step.type),
                                             step.text_bytes / step.number, 1);
  items.extra = 0;
  items.base = const_cast<char*>(values);
  items.dim(0) = {1, step.number, static_cast<int64_t>(items.element_bytes)};
  _FortranAioOutputDescriptor(cookie, items);
}

// In the words of a STOP on the host. The back end then ends the process.
void Replay::announceStop(const Step& step, const char* text) const {
  stopped = true;
  _FortranAFlush(kAllUnits);
  if (step.action == Action::QuietStop) return;
  int length = static_cast<int>(step.text_bytes);
  const char* statement = step.action == Action::Stop ? "STOP" : "ERROR STOP";
  if (step.action == Action::Fault && line == 0)
    fprintf(stderr, "ferry: error: %.*s\n", length, text);
  else if (step.action == Action::Fault)
    fprintf(stderr, "%s:%d: error: %.*s\n", file, line, length, text);
  else if (length > 0)
    fprintf(stderr, "Fortran %s: %.*s\n", statement, length, text);
  else if (step.number != 0)
    fprintf(stderr, "Fortran %s: code %d\n", statement, static_cast<int>(step.number));
  else
    fprintf(stderr, "Fortran %s\n", statement);
}

void Replay::perform(const Step& step, const char* text) {
  int number = static_cast<int>(step.number);
  switch (step.action) {
    case Action::File:
      snprintf(file, sizeof file, "%.*s", static_cast<int>(step.text_bytes), text);
      line = number;
      break;
    case Action::BeginList: cookie = _FortranAioBeginExternalListOutput(number, file, line); break;
    case Action::BeginFormatted:
      cookie = _FortranAioBeginExternalFormattedOutput(text, step.text_bytes, nullptr, number, file,
                                                       line);
      break;
    case Action::BeginFlush: cookie = _FortranAioBeginFlush(number, file, line); break;
    case Action::Advance: _FortranAioSetAdvance(cookie, text, step.text_bytes); break;
    case Action::HandleErrors:
      _FortranAioEnableHandlers(cookie, true, false, false, false, false);
      break;
    case Action::Items: outputItems(step, text); break;
    case Action::Stop:
    case Action::ErrorStop:
    case Action::QuietStop:
    case Action::Fault: announceStop(step, text); break;
  }
}

int replay(const char* bytes, size_t size) {
  Replay statement;
  for (const char* next = bytes; next < bytes + size;) {
    const auto& step = *reinterpret_cast<const Step*>(next);
    statement.perform(step, next + sizeof step);
    next += sizeof step + padded(step.text_bytes);
  }
  return statement.cookie ? _FortranAioEndIoStatement(statement.cookie) : 0;
}

void* resized(void* memory, size_t bytes) {
  void* result = realloc(memory, bytes);
  if (result) return result;
  fputs("ferry: error: out of host memory for a kernel's output\n", stderr);
  abort();
}

// Takes the statement off the list, or starts it.
Pending* take(uint64_t statement) {
  for (Pending** link = &pending; *link; link = &(*link)->next) {
    Pending* found = *link;
    if (found->statement != statement) continue;
    *link = found->next;
    return found;
  }
  auto* fresh = static_cast<Pending*>(resized(nullptr, sizeof(Pending)));
  *fresh = {nullptr, statement, nullptr, 0};
  return fresh;
}

void accept(Piece& piece, const char* bytes, size_t size) {
  Pending* statement = take(piece.statement);
  statement->bytes = static_cast<char*>(resized(statement->bytes, statement->size + size + 1));
  memcpy(statement->bytes + statement->size, bytes, size);
  statement->size += size;
  if (!piece.last) {
    statement->next = pending;
    pending = statement;
    return;
  }
  int status = replay(statement->bytes, statement->size);
  if (piece.last == kAsks) piece = {piece.version, kAnswered, static_cast<uint64_t>(status)};
  free(statement->bytes);
  free(statement);
}

}  // namespace

extern "C" [[gnu::weak, gnu::visibility("default")]] void ferry_fortran_replay(void* bytes,
                                                                               uint32_t size) {
  Piece piece;
  memcpy(&piece, bytes, sizeof piece);
  pthread_mutex_lock(&lock);
  if (piece.version != kFormatVersion)
    fputs("ferry: warning: a kernel's output is lost; rebuild its objects with this Ferry\n",
          stderr);
  else if (!stopped)
    accept(piece, static_cast<const char*>(bytes) + sizeof piece, size - sizeof piece);
  pthread_mutex_unlock(&lock);
  memcpy(bytes, &piece, sizeof piece);
}
