#include "driver/fortran/repairs/private_arrays.h"

#include <algorithm>
#include <set>

#include "driver/fortran/fir/openmp.h"
#include "driver/fortran/fir/privates.h"
#include "driver/fortran/fir/types.h"
#include "support/text.h"

namespace ferry::driver {
namespace {

using fir::Op;
using fir::Value;

// A GPU's heap has about 1 KiB for each thread that it runs at once. But the driver gives all those
// threads the stack of the greediest kernel, even if that has only one.
constexpr int64_t kMostElementsOfEachThread = 4096, kMostElementsOfRegion = 256;

bool isSmallArrayOfNumbers(const std::string& type, int64_t most) {
  if (fir::rankOf(type) == 0 || !fir::isNumeric(fir::elementType(type))) return false;
  std::vector<std::string> extents = split(fir::pointee(type), 'x');
  int64_t count = 1;
  for (size_t i = 0; i < fir::rankOf(type) && count <= most; i++)
    count *= parseInteger(extents[i]).value_or(most + 1);
  return count <= most;
}

bool serves(const fir::Module& module, Op privatizer, std::string_view constructs) {
  return std::ranges::any_of(module.root().nested(), [&](Op op) {
    return op.name().starts_with(constructs) &&
           std::ranges::any_of(fir::privatizersOf(op), [&](const std::string& name) {
             return module.symbol(name) == privatizer;
           });
  });
}

// Its regions make, fill and free the copy.
void moveToStack(Op privatizer, int64_t most_elements) {
  std::vector<Op> allocations = privatizer.nested("fir.allocmem");
  std::vector<Op> releases = privatizer.nested("fir.freemem");
  if (allocations.size() != 1 || releases.size() != 1) return;
  Op heap = allocations.front();
  std::string type = fir::pointee(heap.result().type());
  if (!isSmallArrayOfNumbers(type, most_elements)) return;
  fir::Builder builder(heap);
  heap.result().replaceWith(builder.convert(builder.local(type), heap.result().type()));
  heap.erase();
  releases.front().erase();
}

bool isOnlyRead(Value array) {
  static const std::set<std::string_view> kReaders = {
      "fir.box_dims", "hlfir.sum",    "hlfir.product",   "hlfir.maxval",
      "hlfir.minval", "hlfir.matmul", "hlfir.transpose", "hlfir.dot_product"};
  if (fir::isNumeric(array.type())) return true;
  return std::ranges::all_of(array.users(), [&](Op user) {
    if (user.is("hlfir.assign")) return user.operand(1) != array;
    bool addresses = user.is("hlfir.declare") || user.is("hlfir.designate") || user.is("fir.load");
    return addresses ? std::ranges::all_of(user.results(), isOnlyRead)
                     : kReaders.contains(user.name());
  });
}

void dropUnwrittenCopies(const fir::Module& module, Op construct) {
  fir::Privates privates(construct);
  for (size_t i = privates.names().size(); i-- > 0;) {
    std::string type = privates.copy(i).type();
    Value original = privates.original(i);
    bool plain_array = fir::rankOf(type) > 0 && fir::isNumeric(fir::elementType(type)) &&
                       type.find("!fir.ptr<") == std::string::npos;
    if (plain_array && original && original.type() == type &&
        fir::isFirstprivate(module.symbol(privates.names()[i])) && isOnlyRead(privates.copy(i)))
      privates.replace(i, original);
  }
}

}  // namespace

void simplifyPrivateArrays(const fir::Module& device) {
  for (const char* name : {"omp.parallel", "omp.target"})
    for (Op construct : device.root().nested(name)) dropUnwrittenCopies(device, construct);
  for (Op privatizer : device.root().nested("omp.private")) {
    // A task's copy outlives the frame that makes it.
    if (privatizer.nested("fir.allocmem").empty() || serves(device, privatizer, "omp.task"))
      continue;
    moveToStack(privatizer, serves(device, privatizer, "omp.target") ? kMostElementsOfRegion
                                                                     : kMostElementsOfEachThread);
  }
}

}  // namespace ferry::driver
