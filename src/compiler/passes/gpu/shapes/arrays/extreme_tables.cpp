#include "compiler/passes/gpu/shapes/arrays/extreme_tables.h"

namespace ferry::passes {

std::string_view shareExtremeTable(const ArrayUpdates& array) {
  bool has_table = array.bytes <= array.roomForTable();
  llvm::IRBuilder<> builder(array.start);
  llvm::Value* table = array.addTable(has_table ? array.bytes : 0);
  auto bits = [&](llvm::Value* value) {
    return builder.CreateZExt(
        builder.CreateBitCast(value, builder.getIntNTy(8 * array.elementBytes())),
        builder.getInt64Ty());
  };
  auto call = [&](llvm::StringRef name, llvm::ArrayRef<llvm::Value*> more) {
    std::vector<llvm::Value*> arguments = {
        table,
        builder.getInt32(has_table),
        array.original,
        builder.getInt64(array.count()),
        builder.getInt32(array.elementBytes()),
        builder.getInt32(static_cast<uint32_t>(array.operation))};
    llvm::append_range(arguments, more);
    callRuntime(builder, name, builder.getVoidTy(), arguments);
  };
  call("__ferry_teams_array_start_extremes",
       {bits(array.initial), builder.getInt32(array.crosses_teams)});
  array.replaceUpdates(builder, [&](llvm::Value* offset, llvm::Value* contribution) {
    call("__ferry_extremes_offer", {offset, bits(contribution)});
  });
  call("__ferry_teams_array_finish_extremes", {});
  if (!array.crosses_teams) blockBarrier(builder);
  return has_table ? kOneTableForEachTeam : kOriginalByAtomics;
}

}  // namespace ferry::passes
