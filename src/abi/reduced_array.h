// How the Clang plug-in marks an array of a reduction whose length is not a constant, for a GPU:
//
//   void* __ferry_reduced_array(void* array, int operation, int is_unsigned)
//
// stands for the array wherever the construct names it. Objects hold these calls.
#pragma once

namespace ferry::abi {

inline constexpr char kReducedArray[] = "__ferry_reduced_array";

enum class ArrayOperation : int { Add, Multiply, And, Or, Xor, Both, Either, Min, Max };

}  // namespace ferry::abi
