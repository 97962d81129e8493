// How a kernel's PRINT, WRITE and STOP reach the host, whose Fortran runtime does the formatting.
//
// The device lists what a statement did as a run of Steps, and posts those bytes in Pieces. The
// host passes each piece to `ferry_fortran_replay`, which ferry-fc adds to the user's objects.
#pragma once

#include <stdint.h>

namespace ferry::abi::fortran {

inline constexpr uint32_t kFormatVersion = 1;
inline constexpr uint32_t kLargestPiece = 4096;

// Values of Piece::last. A statement with IOSTAT= or ERR= asks, and waits until the host has
// replaced `statement` with its status.
inline constexpr uint32_t kAsks = 2, kAnswered = 3;

// The statement's bytes follow.
struct Piece {
  uint32_t version;
  uint32_t last;
  uint64_t statement;  // tells apart the statements of threads that print at once
};

enum class Action : uint32_t {
  File,            // text: the source file; number: the line
  BeginList,       // number: the unit
  BeginFormatted,  // number: the unit; text: the format
  BeginFlush,      // number: the unit
  Advance,         // text: "yes" or "no"
  Items,           // number: how many; type: their type code; text: their values
  Stop,            // number: the code; text: the message
  ErrorStop,
  QuietStop,
  Fault,  // text: what went wrong
  HandleErrors,
};

// Its text follows, padded to a multiple of 8 bytes.
struct Step {
  Action action;
  int32_t type;
  int64_t number;
  uint64_t text_bytes;
};

constexpr uint64_t padded(uint64_t bytes) { return (bytes + 7) / 8 * 8; }

}  // namespace ferry::abi::fortran
