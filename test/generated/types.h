// The types of variables.py.
#pragma once

#include "harness.h"

struct Padded {
  char tag;
  double weight;
  short count;
};

struct Nested {
  char first;
  Padded inner;
  int rest[3];
};

struct Bits {
  unsigned low : 7;
  int middle : 9;
  u64 high : 40;
};

union Either {
  char small;
  double large;
};

template <typename T>
struct Pair {
  T left, right;
};

struct Derived : Padded {
  float extra;
};

using Row = int[5];
using Table = short[3][2];

template <typename T>
struct Box {
  T content;
};

template <typename T, int kLength>
using ArrayOf = T[kLength];
