// An OpenMP loop as Flang has it: a nest of DO loops, inside one wrapper for each of `distribute`,
// `do`, `simd` and the like.
#pragma once

#include "compiler/flang/fir/constructs.h"

namespace ferry::flang {

// From the outside in. The `parallel` of `distribute parallel do` comes first.
std::vector<Operation*> constructsOf(omp::LoopNestOp nest);
// The innermost `parallel` or `teams` around the loop, in its own procedure or kernel; or null.
Operation* teamOf(omp::LoopNestOp nest);

template <typename Wrapper>
Wrapper wrapperOf(omp::LoopNestOp nest) {
  for (Operation* construct : constructsOf(nest))
    if (auto wrapper = dyn_cast<Wrapper>(construct)) return wrapper;
  return {};
}

// Where an iteration ends.
std::vector<Operation*> endsOf(mlir::Region& body);

// One loop of a nest, as its body sees it.
struct Counter {
  Value index, first, last, step;
};
// This may give a kernel more parameters, so both sides must ask.
std::vector<Counter> countersOf(omp::LoopNestOp nest);
// How many steps lead from one value towards another, with no overflow.
Value stepsBetween(Builder& builder, Value from, Value to, Value step);
Value isLastIteration(Builder& builder, const std::vector<Counter>& counters);
// From 0, in 64 bits.
Value iterationNumber(Builder& builder, const std::vector<Counter>& counters);

// Runs `build` with the builder inside a new `if`.
void buildIf(Builder& builder, Value condition, llvm::function_ref<void()> build);

// A new variable with the name and type of a scalar one.
hlfir::DeclareOp declareLike(Builder& builder, hlfir::DeclareOp variable);
// As `firstprivate` and `lastprivate` copy one.
void assignVariable(Builder& builder, hlfir::DeclareOp from, hlfir::DeclareOp to);
void redirect(hlfir::DeclareOp from, hlfir::DeclareOp to, const std::vector<Operation*>& users);
// Its users that are inside.
std::vector<Operation*> usersIn(mlir::Region& region, hlfir::DeclareOp variable);

// Null for a procedure that this source does not define.
mlir::func::FuncOp definitionOf(fir::CallOp call, Unit& unit);
llvm::StringRef calleeName(fir::CallOp call);
// Whether the test holds for an operation inside, or in a procedure of this source that it calls.
bool reaches(Operation* root, Unit& unit, llvm::function_ref<bool(Operation*)> test);
// Whether it calls a procedure of the user's that is neither in this source nor pure.
bool callsUnknownCode(Operation* op, Unit& unit);

}  // namespace ferry::flang
