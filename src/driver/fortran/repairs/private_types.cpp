// Each deleted call leaves its arguments behind, converted to the runtime's types and unused.
#include "driver/fortran/repairs/private_types.h"

#include <utility>

namespace ferry::driver {
namespace {

using fir::Op;

bool isLostArgument(Op op, std::string_view type) {
  return op.is("fir.convert") && op.result().type() == type && op.result().users().empty();
}

void restoreCalls(const fir::Module& module, fir::Block block) {
  fir::Values arguments;
  for (Op op : block.ops()) {
    bool takes_place = !arguments.empty() && isLostArgument(op, "!fir.ref<i8>");
    if (isLostArgument(op, "!fir.box<none>")) {
      arguments.push_back(op.result());
    } else if (takes_place) {
      const char* name = arguments.size() == 1 ? "_FortranAInitialize" : "_FortranAInitializeClone";
      // The file's name is converted last, so the call goes before a copy of that conversion.
      fir::Builder builder(op);
      fir::ValueMap copies;
      arguments.push_back(builder.clone(op, copies).result());
      arguments.push_back(builder.convert(builder.index(op.location().line), "i32"));
      builder.call(module, name, std::exchange(arguments, {}));
    } else if (!arguments.empty()) {
      fir::Builder(op).call(module, "_FortranADestroy", std::exchange(arguments, {}));
    }
  }
}

}  // namespace

void repairPrivateTypes(const fir::Module& device) {
  for (Op privatizer : device.root().nested("omp.private")) {
    if (privatizer.attribute("type").find("!fir.type<") == std::string::npos) continue;
    for (Op op : privatizer.nested("fir.convert"))
      if (isLostArgument(op, "!fir.box<none>")) restoreCalls(device, op.result().block());
  }
}

}  // namespace ferry::driver
