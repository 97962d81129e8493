#include "driver/fortran/repairs/device_addresses.h"

#include <algorithm>

#include "abi/offload.h"
#include "driver/fortran/fir/openmp.h"
#include "driver/fortran/fir/types.h"

namespace ferry::driver {
namespace {

using fir::Op;
using fir::Value;

// Operand segments of omp.target_data. The items of the last two are its body's arguments.
enum DataSegment : size_t { kDevice, kIf, kMaps, kUseDeviceAddr, kUseDevicePtr };

bool isDescriptor(const std::string& type) {
  return type.starts_with("!fir.box<") || type.starts_with("!fir.class<");
}

// `returned` is what the runtime gave back for the data. Where the construct runs on the host, it
// is still the descriptor's address.
Value describeDeviceData(const fir::Builder& builder, Op data_map, Value returned) {
  Value original = data_map.segment(fir::kMapVariable).front();
  Value copy = builder
                   .createSegmented("fir.alloca", {{}, {}}, {original.type()},
                                    {{"in_type", fir::pointee(original.type())}})
                   .result();
  builder.create("fir.store", {builder.load(original), copy});
  Value field =
      builder.create("fir.box_offset", {copy}, {returned.type()}, {{"field", "0 : i32"}}).result();
  Value on_host = builder
                      .create("arith.cmpi",
                              {builder.convert(returned, "i64"), builder.convert(original, "i64")},
                              {"i1"}, {{"predicate", "0 : i64"}})
                      .result();
  std::string address = fir::pointee(returned.type());
  Op chosen =
      builder.create("arith.select",
                     {on_host, builder.load(field), builder.convert(returned, address)}, {address});
  builder.create("fir.store", {chosen.result(), field});
  return copy;
}

void turnIfIntoDevice(Op directive) {
  fir::Values condition = directive.segment(kIf), device = directive.segment(kDevice);
  if (condition.empty()) return;
  fir::Builder builder(directive);
  Value usual = device.empty() ? builder.index(abi::kDefaultDevice) : device.front();
  Op chosen = builder.create("arith.select",
                             {condition.front(), builder.convert(usual, "i64"),
                              builder.convert(builder.index(abi::kHostDevice), "i64")},
                             {"i64"});
  directive.setSegment(kIf, {});
  directive.setSegment(kDevice, {chosen.result()});
}

void replaceDescriptors(Op directive) {
  fir::Values items = directive.segment(kUseDeviceAddr);
  fir::Values arguments = directive.body().arguments();
  fir::Builder builder(directive.body().ops().front());
  for (size_t i = 0; i < items.size(); i++) {
    Op map = items[i].definition();
    fir::Values members = map.segment(fir::kMapMembers);
    if (members.empty() || !isDescriptor(fir::pointee(map.operand(0).type()))) continue;
    size_t data = std::ranges::find(items, members.front()) - items.begin();
    if (data == items.size()) continue;
    Value descriptor = describeDeviceData(builder, members.front().definition(), arguments[data]);
    arguments[i].replaceWith(isDescriptor(arguments[i].type()) ? builder.load(descriptor)
                                                               : descriptor);
  }
}

}  // namespace

void repairDeviceAddresses(const fir::Module& host) {
  for (Op directive : host.root().nested("omp.target_data")) {
    if (directive.segment(kUseDeviceAddr).empty() && directive.segment(kUseDevicePtr).empty())
      continue;
    turnIfIntoDevice(directive);
    replaceDescriptors(directive);
  }
}

}  // namespace ferry::driver
