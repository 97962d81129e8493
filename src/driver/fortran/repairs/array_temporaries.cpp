#include "driver/fortran/repairs/array_temporaries.h"

#include <fmt/format.h>

#include <algorithm>

#include "driver/fortran/fir/elements.h"
#include "driver/fortran/fir/openmp.h"
#include "driver/fortran/fir/overlap.h"
#include "driver/fortran/fir/types.h"

namespace ferry::driver {
namespace {

using fir::Op;
using fir::Value;

// A procedure of the program may read any module variable.
bool isOpaque(Op op) {
  return op.is("fir.dispatch") ||
         (op.is("fir.call") && op.attribute("callee").find("_Q") != std::string::npos);
}

// Adds the operations that run for each element of `array`. False unless it is a variable, or an
// elemental expression of variables that serves `user` alone.
bool findElementOps(Value array, Op user, std::vector<Op>& ops) {
  if (!array.type().starts_with("!hlfir.expr<")) return true;
  Op elemental = array.definition();
  if (!elemental.is("hlfir.elemental") || std::ranges::any_of(array.users(), [&](Op other) {
        return !(other == user || other.is("hlfir.destroy") || other.is("hlfir.shape_of"));
      }))
    return false;
  return std::ranges::all_of(elemental.nested(), [&](Op op) {
    ops.push_back(op);
    return !isOpaque(op) && std::ranges::all_of(op.operands(), [&](Value operand) {
      bool is_input = operand.type().starts_with("!hlfir.expr<");
      return !is_input || (op.is("hlfir.apply") && findElementOps(operand, op, ops));
    });
  });
}

bool puzzlesFlang(Value operand) {
  if (fir::isNumeric(operand.type())) return false;
  fir::Place place(operand);
  if (!place.variable) return false;
  Value storage = place.variable.operand(0);
  bool is_copy = !storage.definition() && storage.block().parent().name().starts_with("omp.");
  return is_copy || !place.components.empty();
}

bool isPlainArrayAssignment(Op assign) {
  Value rhs = assign.operand(0), lhs = assign.operand(1);
  return assign.attribute("realloc").empty() && fir::rankOf(rhs.type()) != 0 &&
         fir::isNumeric(fir::elementType(lhs.type())) &&
         fir::elementType(lhs.type()) == fir::elementType(rhs.type()) &&
         (lhs.type() + rhs.type()).find("volatile") == std::string::npos;
}

// The descriptor of an argument's copy is set only if a copy is made. LLVM would take the address
// in it to be alive from one iteration to the next, and so leave the copy on the heap.
void clearDescriptorBefore(Op copy_in) {
  Value descriptor = copy_in.operand(1);
  std::string box = fir::pointee(descriptor.type());
  size_t rank = fir::rankOf(box);
  if (rank == 0 || !fir::isNumeric(fir::elementType(box))) return;
  fir::Builder builder(copy_in);
  Value shape = builder
                    .create("fir.shape", fir::Values(rank, builder.index(0)),
                            {fmt::format("!fir.shape<{}>", rank)})
                    .result();
  Value nothing = fir::zero(builder, fir::pointee(box));
  Op empty = builder.createSegmented("fir.embox", {{nothing}, {shape}, {}, {}, {}}, {box});
  builder.create("fir.store", {empty.result(), descriptor});
}

}  // namespace

void avoidArrayTemporaries(const fir::Module& device) {
  std::ranges::for_each(device.root().nested("hlfir.copy_in"), clearDescriptorBefore);
  std::vector<Op> assignments = device.root().nested("hlfir.assign");
  // Expanding one erases its elementals, and with them any assignment inside.
  std::erase_if(assignments, [](Op assign) {
    return assign.enclosing("hlfir.elemental") || !assign.enclosing("func.func");
  });
  for (Op assign : assignments) {
    std::vector<Op> ops;
    if (!isPlainArrayAssignment(assign) || !findElementOps(assign.operand(0), assign, ops))
      continue;
    auto is_puzzling = [](Op op) { return std::ranges::any_of(op.operands(), puzzlesFlang); };
    if ((is_puzzling(assign) || std::ranges::any_of(ops, is_puzzling)) &&
        !fir::readsWhatItOverwrites(assign, ops))
      fir::expandToLoops(assign);
  }
}

}  // namespace ferry::driver
