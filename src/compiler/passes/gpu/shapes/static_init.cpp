#include "compiler/passes/gpu/shapes/static_init.h"

#include <llvm/IR/PatternMatch.h>

namespace ferry::passes {

namespace match = llvm::PatternMatch;

bool hasSchedule(llvm::CallInst& init, Schedule schedule) {
  constexpr uint32_t kModifiers = 3U << 29;
  auto& given = *llvm::cast<llvm::ConstantInt>(init.getArgOperand(kSchedule));
  return (given.getZExtValue() & ~kModifiers) == schedule;
}

bool hasChunkOfOne(llvm::CallInst& init) {
  return match::match(init.getArgOperand(kChunk), match::m_One());
}

bool dealsOneChunkPerBlock(llvm::CallInst& init) {
  llvm::Instruction* chunk = nullptr;
  return hasSchedule(init, kDistributeChunked) &&
         match::match(init.getArgOperand(kChunk),
                      match::m_ZExtOrSelf(match::m_Instruction(chunk))) &&
         externalCallee(*chunk) == "__kmpc_get_hardware_num_threads_in_block";
}

// The bounds travel in the region's array of pointers.
bool passesChunksOn(llvm::CallInst& init) {
  return llvm::any_of(init.getArgOperand(kLower)->users(), [](llvm::User* user) {
    return llvm::isa<llvm::LoadInst>(user) && llvm::any_of(user->users(), [](llvm::User* reader) {
             if (llvm::isa<llvm::ZExtInst>(reader) && reader->hasOneUse())
               reader = reader->user_back();
             return llvm::isa<llvm::IntToPtrInst>(reader);
           });
  });
}

}  // namespace ferry::passes
