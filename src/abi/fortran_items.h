// How ferry-fc hands the runtime a list item that is more than one block of plain bytes.
//
// A Fortran variable is a tree: blocks of data, with descriptors in them that point to more blocks.
// A list item is a path down that tree, and takes one of a directive's items for each step:
//
//   map(to: grid%levels(2)%u(1:n))    kRoot      the address of grid
//                                     kThrough   the descriptor grid%levels
//                                     kThrough   the descriptor grid%levels(2)%u
//                                     kPiece     a descriptor of u(1:n)
//
// The item's base is that address, and its size holds these bits. Its map type is the clause's,
// with kFortranStep added. A whole allocatable array takes one item, with kThrough and kPiece.
#pragma once

#include <cstdint>

#include "abi/offload.h"

namespace ferry::abi::fortran {

// No front end gives an item both of these.
inline constexpr uint64_t kFortranStep = map::kLiteral | map::kPrivate;

inline constexpr uint64_t kFirst = 0x1;    // of a path
inline constexpr uint64_t kRoot = 0x2;     // null for an absent argument
inline constexpr uint64_t kThrough = 0x4;  // likewise
inline constexpr uint64_t kPiece = 0x8;
// The allocatable components of the descriptor's elements go with them, at any depth.
inline constexpr uint64_t kComponents = 0x10;
// The kernel takes the root's address, or a copy of the descriptor. The map type's own bit for that
// means nothing on a step.
inline constexpr uint64_t kParameter = 0x20;
inline constexpr uint64_t kOnDevice = 0x40;  // has_device_addr: nothing is looked up
inline constexpr uint64_t kOwnCopy = 0x80;   // firstprivate: the table is left alone
inline constexpr uint64_t kSelf = 0x100;
// No step: the base is Flang's description of a type, and the item's mapper that type's default.
inline constexpr uint64_t kMapperOfType = 0x200;
// The piece of a pointer component that no clause names. It may hold a device's address.
inline constexpr uint64_t kIfOnHost = 0x400;

// Among a target task's flags: its temporary descriptors have passed through
// __ferry_next_task_keeps. libomp gives the bit no meaning.
inline constexpr int32_t kTaskKeepsDescriptors = 0x8000;

}  // namespace ferry::abi::fortran
