#include "compiler/driver/link/inputs.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <set>

#include "compiler/driver/command_line.h"
#include "support/files.h"
#include "support/text.h"

namespace ferry::driver {
namespace fs = std::filesystem;
namespace {

// Linkers take a long option with one dash or two.
std::string_view optionName(std::string_view word) {
  return word.substr(std::min(word.find_first_not_of('-'), word.size()));
}

bool isOneOf(std::string_view word, std::initializer_list<std::string_view> names) {
  return word.starts_with('-') && std::ranges::find(names, optionName(word)) != names.end();
}

// The word after these may name a file, which is not an input.
bool takesOtherFile(std::string_view word) {
  return isOneOf(word, {"o", "output", "dynamic-linker", "plugin", "soname", "h", "Map", "R",
                        "just-symbols", "version-script", "dynamic-list", "dependency-file",
                        "exclude-libs", "m", "z", "e", "u"});
}

// Takes the value of -lVALUE, -l VALUE, --library=VALUE or --library VALUE, and their like.
std::optional<std::string> takeValue(const std::vector<std::string>& words, size_t& index,
                                     const std::string& letter, const std::string& name) {
  const std::string& word = words[index];
  if (word == letter || word == name)
    return index + 1 < words.size() ? std::optional(words[++index]) : std::nullopt;
  if (word.starts_with(name + '=')) return word.substr(name.size() + 1);
  if (word.starts_with(letter)) return word.substr(letter.size());
  return std::nullopt;
}

// The names inside INPUT(...) and GROUP(...), as in Debian's libc.so and libm.so.
std::vector<std::string> scriptInputs(std::string script) {
  for (size_t open = 0; (open = script.find("/*", open)) != std::string::npos;) {
    size_t close = script.find("*/", open);
    script.replace(open, close == std::string::npos ? close : close + 2 - open, " ");
  }
  std::string spaced;
  for (char letter : script) {
    bool separates = letter == ',' || letter == '"' || std::isspace(static_cast<uint8_t>(letter));
    if (letter == '(' || letter == ')')
      spaced += {' ', letter, ' '};
    else
      spaced += separates ? ' ' : letter;
  }
  std::vector<std::string> names, words = split(spaced, ' ');
  int depth = 0;
  for (size_t index = 1; index < words.size(); index++) {
    const std::string &word = words[index], &before = words[index - 1];
    if (word == "(")
      depth += depth > 0 || before == "INPUT" || before == "GROUP";
    else if (word == ")")
      depth -= depth > 0;
    else if (depth > 0 && word != "AS_NEEDED")
      names.push_back(word);
  }
  return names;
}

class Scanner {
 public:
  explicit Scanner(abi::Host host) : inputs_{.host = host} {}

  LinkInputs scan(const std::vector<std::string>& words) {
    for (size_t index = 1; index < words.size(); index++)
      if (auto folder = takeValue(words, index, "-L", "--library-path"))
        inputs_.folders.emplace_back(*folder);
    addLoaderFolders(words);
    for (size_t index = 1; index < words.size(); index++) {
      if (auto name = takeValue(words, index, "-l", "--library"))
        addLibrary(*name);
      else if (takeValue(words, index, "-L", "--library-path"))
        continue;
      else if (takesOtherFile(words[index]))
        index++;
      else if (words[index].starts_with('-'))
        trackMode(words[index]);
      else
        addFile(words[index]);
    }
    // The list grows meanwhile.
    for (size_t next = 0; next < inputs_.lenders.size(); next++)
      addDependencies(inputs_.lenders[next].unit.file);
    return std::move(inputs_);
  }

 private:
  void addLoaderFolders(const std::vector<std::string>& words) {
    std::string list;
    for (size_t index = 1; index < words.size(); index++) {
      auto [flag, joined] = llvm::StringRef(words[index]).split('=');
      if (isOneOf(flag, {"rpath", "rpath-link"}))
        list +=
            ':' + (joined.empty() && index + 1 < words.size() ? words[index + 1] : joined.str());
    }
    if (const char* more = std::getenv("LD_LIBRARY_PATH")) list += ':' + std::string(more);
    std::ranges::copy(split(list, ':'), std::back_inserter(loader_folders_));
  }

  void addDependencies(const fs::path& library) {
    Dependencies needed = readDependencies(library);
    std::vector<fs::path> folders = loader_folders_;
    llvm::append_range(folders, needed.run_path);
    llvm::append_range(folders, inputs_.folders);
    std::error_code ignored;
    for (const std::string& name : needed.libraries) {
      auto is_named = [&](const fs::path& known) { return known.filename() == name; };
      if (std::ranges::any_of(inputs_.shared_libraries, is_named)) continue;
      auto folder = std::ranges::find_if(
          folders, [&](const fs::path& place) { return exists(place / name, ignored); });
      addFile(
          folder == folders.end() || name.find('/') != name.npos ? fs::path(name) : *folder / name,
          "");
    }
  }

  void addSharedLibrary(const fs::path& file, const std::string& spelling) {
    inputs_.shared_libraries.push_back(absolute(file));
    if (std::optional<FoundUnit> unit = readLentCode(file))
      inputs_.lenders.push_back({std::move(*unit), spelling});
  }

  void trackMode(std::string_view flag) {
    if (isOneOf(flag, {"Bstatic", "static", "dn", "non_shared"})) static_only_.back() = true;
    if (isOneOf(flag, {"Bdynamic", "dy", "call_shared"})) static_only_.back() = false;
    if (isOneOf(flag, {"push-state"})) static_only_.push_back(static_only_.back());
    if (isOneOf(flag, {"pop-state"}) && static_only_.size() > 1) static_only_.pop_back();
  }

  void addLibrary(const std::string& name) {
    std::vector<std::string> files = {"lib" + name + ".so", "lib" + name + ".a"};
    if (static_only_.back()) files.erase(files.begin());
    if (name.starts_with(':')) files = {name.substr(1)};
    std::error_code ignored;
    for (const fs::path& folder : inputs_.folders)
      for (const std::string& file : files)
        if (exists(folder / file, ignored)) return addFile(folder / file, "-l" + name);
  }

  void addFile(const fs::path& file) { addFile(file, file); }
  void addFile(const fs::path& file, const std::string& spelling) {
    std::error_code missing;
    fs::path identity = canonical(file, missing);
    if (missing || !seen_.insert(identity).second) return;
    switch (kindOf(file)) {
      case FileKind::Object:
      case FileKind::Archive:
        std::ranges::move(readUnits(file), std::back_inserter(inputs_.units));
        break;
      case FileKind::SharedLibrary: addSharedLibrary(file, spelling); break;
      case FileKind::Text: addScript(file); break;
      case FileKind::Other: break;
    }
  }

  void addScript(const fs::path& script) {
    std::error_code ignored;
    for (const std::string& name : scriptInputs(readFile(script))) {
      if (name.starts_with("-l"))
        addLibrary(name.substr(2));
      else if (exists(script.parent_path() / name, ignored))
        addFile(script.parent_path() / name);
      else if (exists(fs::path(name), ignored))
        addFile(name);
      else
        addLibrary(':' + name);
    }
  }

  std::vector<fs::path> loader_folders_;
  std::vector<bool> static_only_ = {false};
  std::set<fs::path> seen_;
  LinkInputs inputs_;
};

}  // namespace

std::optional<abi::Host> hostOfLink(const Job& link) {
  std::string emulation = link.valueAfter("-m").value_or("");
  if (emulation == "aarch64linux" || link.has("-maarch64linux")) return abi::Host::Arm;
  if (emulation.starts_with("elf_")) return abi::Host::X86;
  return std::nullopt;
}

LinkInputs scanLinkInputs(const Job& link) {
  return Scanner(hostOfLink(link).value_or(abi::kThisHost)).scan(expandResponseFiles(link.words));
}

}  // namespace ferry::driver
