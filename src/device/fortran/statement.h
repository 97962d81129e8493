// Collects the steps of one statement and posts them to the host: see abi/fortran_record.h.
#pragma once

#include "abi/fortran_record.h"
#include "device/fortran/character.h"
#include "device/fortran/support.h"

namespace ferry::fortranrt {

using abi::fortran::Action;

class Statement {
 public:
  explicit Statement(Place place);

  void add(Action action, int64_t number, Text text = {});
  void addItems(const Descriptor& items);  // of an intrinsic type
  void handleErrors();
  // Returns the statement's status, for which it waits if it handles errors. May be repeated.
  int finish();

  Place place() const { return place_; }

 private:
  // Small, since a thread that stops keeps one on its stack.
  static constexpr uint32_t kRoom = 224;

  void append(const void* bytes, uint64_t count);
  void pad(uint64_t text_bytes);
  void post(uint32_t last);

  Place place_;
  uint32_t used_ = 0;
  bool handles_errors_ = false;
  struct {
    abi::fortran::Piece header;
    char bytes[kRoom];
  } piece_;
};

inline Text textOf(const char* letters) {
  uint64_t length = 0;
  while (letters && letters[length]) length++;
  return {letters, length};
}

}  // namespace ferry::fortranrt
