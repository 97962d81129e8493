// One kernel of a `workdistribute` construct: a copy of its target region with one statement.
#pragma once

#include <functional>

#include "driver/fortran/workdistribute/statement.h"
#include "driver/fortran/workdistribute/workdistribute.h"

namespace ferry::driver::workdistribute {

// Computes, outside a target region, what a value inside it will be.
fir::Value onHost(const fir::Builder& builder, fir::Value value);

// Moves the construct's statements out of its `teams`, which goes.
void runOnOneThread(fir::Op construct);

class Kernel {
 public:
  // `target` is a copy of the construct's region. All statements but one are taken out of it.
  Kernel(fir::Op target, size_t statement_index, Side side);

  void runOnOneThread() const { workdistribute::runOnOneThread(construct_); }
  void assignElements();
  // `buffer` is the map of an array with room for the right side.
  void fillBuffer(fir::Value buffer);
  void drainBuffer(fir::Value buffer);
  void clearSum();
  void addToSum(const fir::Module& module);

 private:
  struct Iteration {
    fir::Builder builder;
    fir::Values indices;
    fir::Value sum;  // the thread's copy
  };

  // Makes a `distribute parallel do` over the elements, whose body replaces the statement.
  void spread(Method method, const std::string& reduction,
              const std::function<void(const Iteration&)>& body);
  fir::Values loopBounds(fir::Value shape_source) const;
  fir::Value slotIn(fir::Value buffer, const Iteration& iteration) const;
  void eraseStatement();

  fir::Op target_;
  fir::Op construct_;
  Statement statement_;
  Side side_;
};

}  // namespace ferry::driver::workdistribute
