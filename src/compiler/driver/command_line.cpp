#include "compiler/driver/command_line.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Allocator.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/Regex.h>

#include <optional>

#include "compiler/driver/architectures.h"
#include "compiler/driver/other_compilers.h"
#include "support/error.h"
#include "support/text.h"

namespace ferry::driver {
namespace {

std::optional<std::string_view> joinedTo(std::string_view prefix, std::string_view word) {
  if (!word.starts_with(prefix)) return std::nullopt;
  return word.substr(prefix.size());
}

// The word after these is another tool's flag or a name of the user's, so it could look like ours.
bool shieldsNextWord(std::string_view flag) {
  return flag.starts_with("-X") || flag == "-mllvm" || flag == "-mmlir" || flag == "-o" ||
         flag == "-MT" || flag == "-MQ" || flag == "-MF";
}

bool namesFerry(std::string_view pattern) { return llvm::Regex(pattern).match("ferry"); }

std::vector<std::string> inFerrysTerms(const std::vector<std::string>& words, Language language) {
  std::vector<std::string> result;
  // Libtool does not know to ask for that. A later flag overrides it.
  if (language == Language::Fortran && !words.empty()) result.emplace_back("-fPIC");
  bool shielded = false;
  for (const std::string& word : words) {
    auto translated = shielded ? std::nullopt : translateFlag(word, language);
    llvm::append_range(result, translated.value_or(std::vector{word}));
    shielded = !shielded && shieldsNextWord(word);
  }
  return result;
}

abi::Host hostNamed(std::string_view triple) {
  if (std::optional<abi::Host> host = abi::hostOfTriple(triple)) return *host;
  fail("Ferry's programs do not run on '{}'; --target takes {} or {}", triple,
       abi::nameOf(abi::Host::X86), abi::nameOf(abi::Host::Arm));
}

class Parser {
 public:
  explicit Parser(std::vector<std::string> words) : words_(std::move(words)) {}

  CommandLine parse() {
    while (next_ < words_.size()) {
      const std::string& word = words_[next_++];
      if (takeTarget(word) || takeSanitizers(word) || takeSetting(word)) continue;
      observe(word);
      // Clang knows no target for the bare flag once there are several.
      result_.forwarded.push_back(word == "-Xopenmp-target" ? "-Xarch_device" : word);
      if (shieldsNextWord(word) && next_ < words_.size())
        result_.forwarded.push_back(words_[next_++]);
    }
    if (!target_.empty() && (result_.openmp || abi::hostOfTriple(target_)))
      result_.host = hostNamed(target_);
    result_.archs_given = !request_.empty();
    if (result_.sanitize && request_.empty()) request_.add("cpu");
    result_.added_archs = archsOfEnvironment();
    result_.archs = joinArchs(request_.resolve(), result_.added_archs);
    if (result_.sanitize) prepareForChecker();
    return std::move(result_);
  }

 private:
  void prepareForChecker() {
    auto is_hardware = [](const abi::Arch& arch) { return arch.isGpu() && !arch.simulated; };
    if (std::ranges::all_of(result_.archs, is_hardware))
      fail(
          "-fsanitize=offload checks programs on cpu and sim, not on {}; add one of them to "
          "--offload-arch",
          archList(result_.archs));
    // First, so that the user's own -g wins.
    result_.forwarded.insert(result_.forwarded.begin(), "-gline-tables-only");
  }

  std::string_view peek() const {
    return next_ < words_.size() ? std::string_view(words_[next_]) : "";
  }

  bool takeTarget(std::string_view word) {
    if (auto list = joinedTo("--offload-arch=", word)) {
      request_.add(*list);
    } else if (word == "--offload-arch") {
      request_.add(peek());
      next_++;
    } else if (auto list = joinedTo("--no-offload-arch=", word)) {
      request_.exclude(*list);
    } else if (auto list = joinedTo("-fopenmp-targets=", word)) {
      request_.addTriples(*list);
    } else if (auto list = joinedTo("--offload-targets=", word)) {
      request_.addTriples(*list);
    } else {
      return takeScopedTarget(word);
    }
    return true;
  }

  // -Xopenmp-target[=TRIPLE] -march=GPU, and -Xarch_* --offload-arch=GPU.
  bool takeScopedTarget(std::string_view word) {
    bool for_target = word.starts_with("-Xopenmp-target");
    if (!for_target && !word.starts_with("-Xarch_")) return false;
    auto processor = joinedTo("--offload-arch=", peek());
    if (!processor && for_target) processor = joinedTo("-march=", peek());
    if (!processor) return false;
    request_.addProcessor(joinedTo("-Xopenmp-target=", word).value_or(""), *processor);
    next_++;
    return true;
  }

  bool takeSanitizers(std::string_view word) {
    bool enable = word.starts_with("-fsanitize=");
    if (!enable && !word.starts_with("-fno-sanitize=")) return false;
    size_t list = word.find('=') + 1;
    for (const std::string& name : split(word.substr(list), ',')) {
      if (name == "offload" || (name == "all" && !enable)) result_.sanitize = enable;
      if (name != "offload") result_.forwarded.push_back(std::string(word.substr(0, list)) + name);
    }
    return true;
  }

  bool takeSetting(std::string_view word) {
    if (word == "-fopenmp" || word == "-fopenmp=libomp" || word == "-fopenmp=libiomp5") {
      result_.openmp = true;
    } else if (word.starts_with("-fopenmp=")) {
      fail("'{}' is not supported: Ferry runs on LLVM's libomp; leave the flag out", word);
    } else if (word == "-fno-openmp") {
      result_.openmp = false;
    } else if (word == "-###") {
      result_.dry_run = true;
    } else if (word == "--help" || word == "-help") {
      result_.help = true;
    } else if (auto path = joinedTo("--cuda-path=", word)) {
      result_.cuda_path = *path;
    } else if (auto path = joinedTo("--rocm-device-lib-path=", word)) {
      result_.rocm_path = *path;
    } else if (auto path = joinedTo("--rocm-path=", word)) {
      result_.rocm_path = *path;
    } else {
      // Ferry's device link always sees the whole program.
      return word.starts_with("-foffload-lto") || word == "-fno-offload-lto";
    }
    return true;
  }

  // Flags that matter both to Ferry and to the front end.
  void observe(std::string_view word) {
    if (word == "-v" || word == "--verbose") result_.verbose = true;
    if (auto triple = joinedTo("--target=", word)) target_ = *triple;
    if (word == "-target") target_ = peek();
    if (word == "--version") result_.version = true;
    if (word == "-fopenmp-force-usm") result_.force_usm = true;
    if (word == "-fvectorize" || word == "-ftree-vectorize") result_.vectorize = true;
    if (word == "-fno-vectorize" || word == "-fno-tree-vectorize") result_.vectorize = false;
    if (word == "-munsafe-fp-atomics") result_.unsafe_fp_atomics = true;
    if (word == "-mno-unsafe-fp-atomics") result_.unsafe_fp_atomics = false;
    if (word == "-Rpass") result_.remarks = true;
    if (word == "-Rpass-missed") result_.missed_remarks = true;
    if (auto pattern = joinedTo("-Rpass=", word)) result_.remarks |= namesFerry(*pattern);
    if (auto pattern = joinedTo("-Rpass-missed=", word))
      result_.missed_remarks |= namesFerry(*pattern);
  }

  std::vector<std::string> words_;
  size_t next_ = 0;
  std::string target_;
  ArchRequest request_;
  CommandLine result_;
};

}  // namespace

std::vector<std::string> expandResponseFiles(std::span<const std::string> words) {
  llvm::SmallVector<const char*> expanded;
  for (const std::string& word : words) expanded.push_back(word.c_str());
  llvm::BumpPtrAllocator storage;
  llvm::cl::ExpansionContext context(storage, llvm::cl::TokenizeGNUCommandLine);
  if (llvm::Error error = context.expandResponseFiles(expanded))
    fail("cannot read a response file: {}", llvm::toString(std::move(error)));
  return {expanded.begin(), expanded.end()};
}

CommandLine parseCommandLine(std::span<const std::string> arguments, Language language) {
  return Parser(inFerrysTerms(expandResponseFiles(arguments), language)).parse();
}

}  // namespace ferry::driver
