// Flang takes each thread's copy of a firstprivate array from the heap, and fills it through its
// runtime. This drops the copy of an array that the construct only reads, and puts a small one on
// the stack.
#include "compiler/flang/fir/constructs.h"
#include "compiler/flang/fir/passes.h"

namespace ferry::flang {
namespace {

// A GPU's heap has about 1 KiB for each thread that it runs at once. But the driver gives all those
// threads the stack of the greediest kernel, even if that has only one.
constexpr int64_t kMostElementsOfEachThread = 4096, kMostElementsOfRegion = 256;

// Its regions make, fill and free the copy.
void moveToStack(omp::PrivateClauseOp recipe, int64_t most_elements) {
  auto allocations = nested<fir::AllocMemOp>(recipe);
  auto releases = nested<fir::FreeMemOp>(recipe);
  if (allocations.size() != 1 || releases.size() != 1) return;
  fir::AllocMemOp heap = allocations.front();
  auto array = dyn_cast<fir::SequenceType>(heap.getInType());
  if (!array || !isNumeric(array.getEleTy()) || array.hasDynamicExtents() ||
      std::cmp_greater(array.getConstantArraySize(), most_elements))
    return;
  Builder builder(heap);
  heap.replaceAllUsesWith(builder.convert(builder.make<fir::AllocaOp>(array), heap.getType()));
  heap.erase();
  releases.front().erase();
}

bool isOnlyRead(Value array) {
  return isNumeric(array.getType()) || llvm::all_of(array.getUsers(), [&](Operation* user) {
           if (auto assign = dyn_cast<hlfir::AssignOp>(user)) return assign.getLhs() != array;
           if (isa<hlfir::DeclareOp, hlfir::DesignateOp, fir::LoadOp>(user))
             return llvm::all_of(user->getResults(), isOnlyRead);
           return isa<fir::BoxDimsOp, hlfir::SumOp, hlfir::ProductOp, hlfir::MaxvalOp,
                      hlfir::MinvalOp, hlfir::MatmulOp, hlfir::TransposeOp, hlfir::DotProductOp>(
               user);
         });
}

void dropIfUnwritten(const Private& variable, Unit& unit) {
  Type type = variable.copy.getType();
  Value original = isa<omp::TargetOp>(variable.construct) ? variable.mapped() : variable.original();
  if (rankOf(type) > 0 && isNumeric(elementType(type)) && !fir::isPointerType(type) && original &&
      original.getType() == type && variable.isFirstprivate(unit) && isOnlyRead(variable.copy))
    variable.replaceWith(original);
}

}  // namespace

void simplifyPrivateArrays(Unit& unit) {
  std::vector<Operation*> constructs = nested(unit.module);
  std::erase_if(constructs, std::not_fn(llvm::IsaPred<omp::BlockArgOpenMPOpInterface>));
  llvm::MapVector<omp::PrivateClauseOp, int64_t> most_elements;
  for (Operation* construct : llvm::reverse(constructs)) {
    // A task's copy outlives the frame that makes it.
    int64_t limit = isa<omp::TaskOp, omp::TaskloopOp>(construct) ? -1
                    : isa<omp::TargetOp>(construct)              ? kMostElementsOfRegion
                                                                 : kMostElementsOfEachThread;
    for (const Private& variable : privatesOf(construct)) {
      int64_t& most = most_elements.try_emplace(variable.recipe(unit), limit).first->second;
      most = std::min(most, limit);
      if (isa<omp::TargetOp, omp::ParallelOp>(construct)) dropIfUnwritten(variable, unit);
    }
  }
  for (auto [recipe, most] : most_elements) moveToStack(recipe, most);
}

}  // namespace ferry::flang
