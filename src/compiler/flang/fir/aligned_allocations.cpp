// Moves the data of an allocatable to aligned memory, where an `allocate` directive has left a
// marker (tree/directives/allocators.cpp):
//
//   call align(allocated(x), 64, allocator)   -->   if (allocated(x)) x's address = move(...)
#include "compiler/flang/fir/maps/list_items.h"
#include "compiler/flang/fir/markers.h"
#include "compiler/flang/fir/missing_clauses.h"

namespace ferry::flang {
namespace {

Value descriptorAskedAbout(Value answer) {
  llvm::SetVector<Operation*> sources;
  addSources(answer, sources);
  for (Operation* op : sources)
    if (auto load = dyn_cast<fir::LoadOp>(op); load && isDescriptor(load.getType()))
      return load.getMemref();
  internalError("an allocatable has been parted from its marker");
}

void align(fir::CallOp marker, Unit& unit) {
  Builder builder(marker);
  Value descriptor = descriptorAskedAbout(marker.getArgs()[0]), box = builder.load(descriptor);
  Value field = builder.make<fir::BoxOffsetOp>(descriptor, fir::BoxFieldAttr::base_addr);
  Value address = builder.load(field);
  builder.genIfThen(builder.loc, builder.genIsNotNullAddr(builder.loc, address))
      .genThen([&] {
        Value bytes = builder.make<fir::BoxEleSizeOp>(builder.getIndexType(), box);
        for (int dimension = 0; dimension < rankOf(box.getType()); dimension++)
          bytes = builder.make<arith::MulIOp>(
              bytes, builder.make<fir::BoxDimsOp>(box, builder.index(dimension)).getExtent());
        Type pointer = builder.bytePointer();
        fir::CallOp move = builder.call(
            unit, std::string(markers::kMoveAligned),
            {builder.convert(address, pointer), builder.convert(bytes, builder.getI64Type()),
             builder.load(marker.getArgs()[1]), builder.load(marker.getArgs()[2])},
            pointer);
        builder.store(builder.convert(move.getResult(0), address.getType()), field);
      })
      .end();
}

}  // namespace

void alignAllocations(Unit& unit) {
  lowerMarkers(unit, markers::kAlign, [&](fir::CallOp marker) { align(marker, unit); });
}

}  // namespace ferry::flang
