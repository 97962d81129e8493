// A module file of gfortran's is gzipped text: a header line, then eight lists.
//
//   0  for each intrinsic operator, the ids of its procedures
//   2  the generic names:  ('name' 'module' ID...) ...
//   6  the symbols:        ID 'name' 'module' 'C name' NAMESPACE (DETAILS) ...
//   7  the public names:   'name' AMBIGUOUS ID ...
#include "compiler/driver/fortran/gfortran_module.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "abi/gfortran.h"
#include "support/error.h"
#include "support/process.h"
#include "support/text.h"

namespace ferry::driver {
namespace {

constexpr std::string_view kHeader = "GFORTRAN module version '15'";

struct Unsupported {};

// A word, a string without its quotes, or a list.
struct Node {
  std::string_view text;
  std::vector<Node> items;

  const Node& operator[](size_t index) const {
    if (index >= items.size()) throw Unsupported();
    return items[index];
  }
  bool has(std::string_view word) const {
    return std::ranges::find(items, word, &Node::text) != items.end();
  }
};

Node parse(std::string_view text) {
  std::vector<Node> open(1);
  for (size_t at = 0, end = 0; at < text.size(); at = end) {
    end = at + 1;
    if (text[at] == '(') {
      open.emplace_back();
    } else if (text[at] == ')' && open.size() > 1) {
      open[open.size() - 2].items.push_back(std::move(open.back()));
      open.pop_back();
    } else if (text[at] == '\'') {
      do end = std::min(text.find('\'', end + (end > at + 1)), text.size()) + 1;
      while (end < text.size() && text[end] == '\'');
      open.back().items.push_back({.text = text.substr(at + 1, end - at - 2)});
    } else if (text[at] != ' ' && text[at] != '\n') {
      end = std::min(text.find_first_of(" \n()", end), text.size());
      open.back().items.push_back({.text = text.substr(at, end - at)});
    }
  }
  return std::move(open.front());
}

struct Symbol {
  std::string name;
  std::string_view module, c_name;
  const Node* details = nullptr;

  const Node& attributes() const { return (*details)[0]; }
  bool is(std::string_view attribute) const { return attributes().has(attribute); }
  bool ignoresType() const { return attributes()[5].text == "32"; }  // NO_ARG_CHECK
  const Node& components() const { return (*details)[1]; }
  const Node& type() const { return (*details)[2]; }
  const Node& arguments() const { return (*details)[5]; }
  const Node& value() const { return (*details)[6]; }
  const Node& shape() const { return (*details)[is("PARAMETER") ? 7 : 6]; }
  bool hasDescriptor() const { return shape().has("ASSUMED_RANK") || shape().has("ASSUMED_SHAPE"); }
};

class Translator {
 public:
  explicit Translator(const Node& file) : file_(file) {
    for (size_t at = 0; at < file[6].items.size(); at += 6)
      symbols_[file[6][at].text] = {normalised(file[6][at + 1].text), file[6][at + 2].text,
                                    file[6][at + 3].text, &file[6][at + 5]};
    for (size_t at = 0; at < file[7].items.size(); at += 3) {
      const Symbol& symbol = find(file[7][at + 2]);
      if (symbol.module == "__iso_c_binding")
        passes_on_c_binding_ |= symbol.name == "c_f_pointer";
      else if (!symbol.name.starts_with('_') && !symbol.is("GENERIC") && !symbol.is("MODULE"))
        public_.push_back(&symbol);
    }
  }

  std::string source(const std::string& name) {
    for (std::string_view kind : {"DERIVED", "PARAMETER", "VARIABLE", "ABSTRACT"})
      for (const Symbol* symbol : public_)
        if (symbol->is(kind)) declare(*symbol);
    std::string renames;
    for (const Symbol* symbol : public_)
      if (std::string inner = declare(*symbol); !inner.empty() && inner != symbol->name)
        renames +=
            fmt::format("use {}{}, {} => {}\n", name, kInnerModuleSuffix, symbol->name, inner);
    for (const Node& generic : file_[2].items)
      declareGeneric(std::string(generic[0].text), std::span(generic.items).subspan(2));
    for (auto [index, spelling] : {std::pair(12, "operator(==)"), std::pair(13, "operator(/=)"),
                                   std::pair(18, "operator(==)"), std::pair(19, "operator(/=)"),
                                   std::pair(25, "assignment(=)")})
      declareGeneric(spelling, file_[0][index].items);
    return fmt::format(
        "module {0}{1}\nuse, intrinsic :: iso_c_binding{2}\nimplicit none\n{3}end module\n"
        "module {0}\nuse {0}{1}\n{4}end module\n",
        name, kInnerModuleSuffix, passes_on_c_binding_ ? "" : ", only: c_ptr, c_funptr",
        declarations_, renames);
  }

 private:
  const Symbol& find(const Node& id) const {
    auto found = symbols_.find(id.text);
    if (found == symbols_.end()) throw Unsupported();
    return found->second;
  }

  // Returns the name that it has here, which is empty if it had to be left out.
  std::string declare(const Symbol& symbol) {
    auto [known, is_new] = declared_.try_emplace(symbol.name);
    if (!is_new) return known->second;
    try {
      std::string name = symbol.is("PROCEDURE") ? nameOfProcedure(symbol) : symbol.name;
      declarations_ += symbol.is("DERIVED")     ? derivedType(symbol)
                       : symbol.is("PROCEDURE") ? interface(symbol, name)
                                                : entity(symbol);
      return known->second = name;
    } catch (const Unsupported&) {
      return "";
    }
  }

  void declareGeneric(const std::string& name, std::span<const Node> specifics) {
    std::string list;
    for (const Node& id : specifics)
      if (std::string specific = find(id).is("PROCEDURE") ? declare(find(id)) : "";
          !specific.empty())
        list += "procedure " + specific + "\n";
    if (!list.empty()) declarations_ += fmt::format("interface {}\n{}end interface\n", name, list);
  }

  std::string expression(const Node& node) const {
    if (node[0].text == "VARIABLE" && node[4].items.empty()) return find(node[3]).name;
    if (node[0].text == "CONSTANT" && node[1][0].text == "INTEGER")
      return fmt::format("{}_{}", node[3].text, node[1][1].text);
    if (node[0].text == "CONSTANT" && node[1][0].text == "LOGICAL")
      return node[3].text == "0" ? ".false." : ".true.";
    if (node[0].text != "STRUCTURE") throw Unsupported();
    std::vector<std::string> parts;
    for (const Node& component : node[3].items) parts.push_back(expression(component[0]));
    return fmt::format("{}({})", find(node[1][1]).name, fmt::join(parts, ", "));
  }

  // A dummy argument's last bound and its length can be left to the caller.
  std::string expressionOrStar(const Node& node) const {
    return node.has("CONSTANT") ? expression(node) : "*";
  }

  std::string typeName(const Node& type) const {
    std::string kind = normalised(type[0].text);
    if (kind == "derived") return fmt::format("type({})", find(type[1]).name);
    if (kind == "assumed") return "type(*)";
    if (kind == "character") return fmt::format("character({})", expressionOrStar(type[6][0]));
    // Debian's Flang has no 128-bit reals.
    bool is_real = kind == "real" || kind == "complex";
    if (is_real ? type[1].text == "16" : kind != "integer" && kind != "logical")
      throw Unsupported();
    return fmt::format("{}({})", kind, type[1].text);
  }

  // (RANK CORANK KIND LOWER UPPER ...)
  std::string bounds(const Node& shape) const {
    if (shape.items.empty()) return "";
    if (shape.has("ASSUMED_RANK")) return "(..)";
    if (shape.has("DEFERRED")) throw Unsupported();
    std::vector<std::string> dimensions;
    for (size_t at = 3; at < shape.items.size(); at += 2) {
      bool is_last = at + 2 == shape.items.size();
      dimensions.push_back(expression(shape[at]) + ":" +
                           (shape.has("ASSUMED_SHAPE") ? ""
                            : is_last                  ? expressionOrStar(shape[at + 1])
                                                       : expression(shape[at + 1])));
    }
    return fmt::format("({})", fmt::join(dimensions, ", "));
  }

  // A component is (ID 'name' TYPE SHAPE () () ATTRIBUTES ACCESS ...).
  std::string derivedType(const Symbol& type) const {
    if (!type.is("IS_BIND_C")) throw Unsupported();
    std::string text = "type, bind(c) :: " + type.name + "\n";
    for (const Node& part : type.components().items)
      text += fmt::format("{}{} :: {}{}\n", typeName(part[2]),
                          part.has("PRIVATE") ? ", private" : "", part[1].text, bounds(part[3]));
    return text + "end type\n";
  }

  // A constant, a variable or a dummy argument.
  std::string entity(const Symbol& symbol) const {
    if (symbol.is("PROCEDURE"))
      return fmt::format("procedure({}) :: {}\n", find(symbol.type()[2]).name, symbol.name);
    if (symbol.is("POINTER") || symbol.is("ALLOCATABLE")) throw Unsupported();
    std::string text = symbol.ignoresType() ? "integer" : typeName(symbol.type());
    for (std::string_view intent : {"IN", "OUT", "INOUT"})
      if (symbol.is(intent)) text += fmt::format(", intent({})", intent);
    for (std::string_view attribute :
         {"ASYNCHRONOUS", "OPTIONAL", "PARAMETER", "PROTECTED", "TARGET", "VALUE", "VOLATILE"})
      if (symbol.is(attribute)) text += fmt::format(", {}", attribute);
    if (symbol.is("VARIABLE") && !symbol.is("DUMMY"))
      text +=
          fmt::format(", bind(c, name='{}')",
                      symbol.c_name.empty() ? fmt::format("__{}_MOD_{}", symbol.module, symbol.name)
                                            : std::string(symbol.c_name));
    text += " :: " + symbol.name + bounds(symbol.shape());
    if (symbol.is("PARAMETER")) text += " = " + expression(symbol.value());
    if (symbol.ignoresType()) text += "\n!dir$ ignore_tkr " + symbol.name;
    return text + "\n";
  }

  std::string nameOfProcedure(const Symbol& procedure) const {
    if (procedure.is("ABSTRACT") || procedure.is("IS_BIND_C")) return procedure.name;
    uint64_t descriptors = 0;
    for (size_t index = 0; index < procedure.arguments().items.size(); index++)
      if (find(procedure.arguments()[index]).hasDescriptor()) descriptors |= uint64_t{1} << index;
    bool is_external = procedure.is("EXTERNAL");
    if (is_external && descriptors == 0) return procedure.name;
    return fmt::format("{}{}${}${}$", abi::kGfortranPrefix, descriptors,
                       is_external ? "" : procedure.module, procedure.name);
  }

  std::string interface(const Symbol& procedure, const std::string& name) const {
    std::vector<std::string> names;
    std::string scalars, arrays;  // whose bounds may name those
    for (const Node& id : procedure.arguments().items) {
      const Symbol& argument = find(id);
      names.push_back(argument.name);
      (argument.is("DIMENSION") ? arrays : scalars) += entity(argument);
    }
    std::string prefix = procedure.is("ELEMENTAL") ? "elemental "
                         : procedure.is("PURE")    ? "pure "
                                                   : "";
    prefix += procedure.is("FUNCTION") ? typeName(procedure.type()) + " function" : "subroutine";
    std::string binding = !procedure.is("IS_BIND_C") ? ""
                          : procedure.is("ABSTRACT")
                              ? " bind(c)"
                              : fmt::format(" bind(c, name='{}')", procedure.c_name);
    return fmt::format("{}interface\n{} {}({}){}\nimport\n{}{}end\nend interface\n",
                       procedure.is("ABSTRACT") ? "abstract " : "", prefix, name,
                       fmt::join(names, ", "), binding, scalars, arrays);
  }

  const Node& file_;
  std::map<std::string_view, Symbol> symbols_;  // by id
  std::vector<const Symbol*> public_;
  bool passes_on_c_binding_ = false;
  std::map<std::string, std::string> declared_;
  std::string declarations_;
};

}  // namespace

std::string translateGfortranModule(const std::filesystem::path& file) {
  ProcessResult text = runProcess(std::vector<std::string>{"gzip", "-dc"}, Capture::Both, file);
  try {
    if (text.status != 0 || !text.output.starts_with(kHeader)) throw Unsupported();
    Node lists = parse(std::string_view(text.output).substr(text.output.find('\n') + 1));
    return Translator(lists).source(file.stem());
  } catch (const Unsupported&) {
    fail(
        "'{}' is damaged, or is not from gfortran 8 to 14; install that library again, or build it "
        "with FC=ferry-fc",
        file.string());
  }
}

}  // namespace ferry::driver
