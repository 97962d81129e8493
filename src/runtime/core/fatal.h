// How the runtime ends a program.
#pragma once

#include <exception>

#include "support/error.h"

namespace ferry::runtime {

// Prints the error, unless another thread has failed first, and ends the process with status 1.
[[noreturn]] void fatal(const std::exception& error, const SourceLocation& fallback = {});

// Ends the process from any thread, with no message.
[[noreturn]] void endProgram(int status);

// Whether endProgram has been called: devices are then left alone.
bool programFailed();

// Sends the last event, if it has not been sent.
void announceProgramEnd();

// Runs the body of an entry point: no exception may reach the user's code.
template <typename Body>
auto guarded(Body&& body) {
  try {
    return body();
  } catch (const std::exception& error) {
    fatal(error);
  }
}

}  // namespace ferry::runtime
