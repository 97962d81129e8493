// The layout of the OpenMP dialect's operations.
#pragma once

#include <string>
#include <string_view>

#include "driver/fortran/fir/ir.h"

namespace ferry::driver::fir {

// Operand segments of omp.map.info.
enum MapSegment : size_t { kMapVariable, kMapPointer, kMapMembers, kMapBounds };

// Operand segments of omp.target. Those that its body receives as arguments come in this order too.
enum TargetSegment : size_t {
  kTargetDepend = 2,
  kTargetDevice = 3,
  kTargetHasDeviceAddr = 4,
  kTargetHostEval = 5,
  kTargetIf = 6,
  kTargetInReduction = 7,
  kTargetMaps = 9,
  kTargetPrivates = 10,
};

constexpr size_t kTeamsReductions = 6;  // an operand segment of omp.teams

// The arguments of a target region's body that stand for the operands in one segment.
Values targetArguments(Op target, TargetSegment segment);
// Adds an operand, and returns the argument that stands for it.
Value addTargetOperand(Op target, TargetSegment segment, Value operand);
// Adds a map that passes a scalar variable by value, and returns the map.
Op passByValue(Op target, Value variable);
// The operand that an argument of a target region's body stands for.
Value targetOperandOf(Value argument);

// Whether an omp.map.info has a flag such as "to" or "always".
bool hasMapFlag(Op map, std::string_view flag);
void addMapFlag(Op map, std::string_view flag);
void removeMapFlag(Op map, std::string_view flag);
bool isMappedByCopy(Op map);
void mapByReference(Op map);

// Whether an operation is a directive with map clauses.
bool isMappingDirective(Op op);
// The omp.map.info operations among its operands.
std::vector<Op> mapsOf(Op directive);

// The names of the omp.private operations that make a construct's private variables.
std::vector<std::string> privatizersOf(Op construct);
bool isFirstprivate(Op privatizer);

// Of the variable at that place in the construct's reduction clauses.
bool reducesByMinOrMax(Op construct, size_t index);

// Flang stores a descriptor in a temporary for a clause that needs its address. Null for any other
// operation.
Value descriptorPutIn(Op variable);
// The hlfir.declare of the variable that an address or a descriptor is part of; null if none.
Op declarationOf(Value address);
// "x" for _QMmFfEx.
std::string sourceName(std::string_view unique_name);

}  // namespace ferry::driver::fir
