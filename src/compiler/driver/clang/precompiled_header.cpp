#include "compiler/driver/clang/precompiled_header.h"

#include <llvm/Bitstream/BitstreamReader.h>
#include <llvm/Support/MemoryBuffer.h>

#include <optional>

#include "support/error.h"

namespace ferry::driver {
namespace {

// The file is an LLVM bitstream, with the codes of clang/Serialization/ASTBitCodes.h.
constexpr unsigned kMagicBits = 32, kControlBlock = 15, kOriginalFileRecord = 3;

std::optional<std::string> originalFile(llvm::BitstreamCursor stream) {
  if (llvm::errorToBool(stream.Read(kMagicBits).takeError())) return std::nullopt;
  while (auto entry = llvm::expectedToOptional(stream.advance())) {
    if (entry->Kind == llvm::BitstreamEntry::SubBlock) {
      if (llvm::errorToBool(entry->ID == kControlBlock ? stream.EnterSubBlock(entry->ID)
                                                       : stream.SkipBlock()))
        break;
      continue;
    }
    if (entry->Kind != llvm::BitstreamEntry::Record) break;
    llvm::SmallVector<uint64_t> fields;
    llvm::StringRef text;
    auto code = llvm::expectedToOptional(stream.readRecord(entry->ID, fields, &text));
    if (!code) break;
    if (*code == kOriginalFileRecord) return text.str();
  }
  return std::nullopt;
}

}  // namespace

std::string sourceOfPrecompiledHeader(const std::string& precompiled) {
  if (auto bytes = llvm::MemoryBuffer::getFile(precompiled))
    if (auto header = originalFile(llvm::BitstreamCursor(**bytes))) return *header;
  fail("cannot tell which header '{}' was made from; use -include with the header instead",
       precompiled);
}

}  // namespace ferry::driver
