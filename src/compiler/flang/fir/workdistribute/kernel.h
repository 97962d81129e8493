// One kernel of a `workdistribute` construct: a copy of its target region with one statement.
#pragma once

#include <functional>

#include "compiler/flang/fir/workdistribute/statement.h"

namespace ferry::flang::workdistribute {

// Computes, outside a target region, what a value inside it will be.
Value onHost(Builder& builder, Value value);

// Moves the construct's statements out of its `teams`, which goes.
void runOnOneThread(omp::WorkdistributeOp construct);

class Kernel {
 public:
  // `target` is a copy of the construct's region. All statements but one are taken out of it.
  Kernel(omp::TargetOp target, size_t statement_index, Unit& unit);

  void runOnOneThread() const { workdistribute::runOnOneThread(construct_); }
  void assignElements();
  // `buffer` is the map of an array with room for the right side.
  void fillBuffer(omp::MapInfoOp buffer);
  void drainBuffer(omp::MapInfoOp buffer);
  void clearSum();
  void addToSum();

 private:
  struct Iteration {
    Builder builder;
    Values indices;
    Value sum;  // the thread's copy
  };

  // Makes a `distribute parallel do` over the elements, whose body replaces the statement.
  void spread(Method method, const std::function<void(Iteration&)>& body);
  omp::LoopNestOperands loopOver(Value shape_source);
  Value slotIn(omp::MapInfoOp buffer, Iteration& iteration) const;
  void eraseStatement();

  omp::TargetOp target_;
  omp::WorkdistributeOp construct_;
  Statement statement_;
  Unit& unit_;
};

}  // namespace ferry::flang::workdistribute
