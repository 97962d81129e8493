// Flang finds a node's scope by where the node's characters are, so a node that was copied, moved
// or made anew would land in the wrong scope or in none. The last rewrite therefore gives every
// statement characters of its own, in the order of the tree. Each remembers its place in the user's
// file, so messages and line tables do not change.
#include <flang/Parser/parse-tree-visitor.h>

#include "compiler/flang/tree/rewrites.h"
#include "compiler/flang/tree/tree.h"

namespace ferry::flang {
namespace {

using parser::CharBlock;

template <typename Node>
constexpr bool kHoldsStatements =
    std::is_base_of_v<parser::OmpBlockConstruct, Node> ||
    llvm::is_one_of<Node, parser::OpenMPLoopConstruct, parser::OpenMPSectionsConstruct,
                    parser::OpenMPSectionConstruct, parser::OpenACCCombinedConstruct>::value;

class Layout {
 public:
  explicit Layout(parser::AllCookedSources& sources)
      : sources_(sources), characters_(sources.NewCookedSource()) {}

  template <typename Node>
  bool Pre(Node& node) {
    if constexpr (requires { node.source; }) enter(node.source, kHoldsStatements<Node>);
    return true;
  }

  template <typename Node>
  void Post(Node& node) {
    if constexpr (requires { node.source; }) leave();
  }

  void finish() {
    characters_.Marshal(sources_);
    const char* start = characters_.AsCharBlock().begin();
    for (const Place& place : places_) *place.source = {start + place.begin, start + place.end};
  }

 private:
  struct Place {
    CharBlock* source;
    size_t begin;
    size_t end;
    CharBlock text = {};  // the old characters that are now at `begin`, if any
    bool grows = false;   // to cover what the nodes inside add
  };

  void enter(CharBlock& source, bool holds_statements) {
    auto has_text = [](const Place& place) { return !place.text.empty(); };
    auto outer = std::find_if(open_.rbegin(), open_.rend(), has_text);
    bool in_statement = outer != open_.rend();
    if (!in_statement && (holds_statements || source.empty()))
      return open_.push_back({&source, size_, size_, {}, true});
    if (source.empty()) return open_.push_back({&source, outer->begin, outer->end});
    if (in_statement && outer->text.Contains(source)) {
      size_t begin = outer->begin + (source.begin() - outer->text.begin());
      return open_.push_back({&source, begin, begin + source.size(), source});
    }
    open_.push_back({&source, size_, size_ + source.size(), source, !in_statement});
    for (const char& letter : source) {
      if (auto origin = sources_.GetProvenanceRange(CharBlock(&letter))) origin_ = origin->start();
      put(letter);
    }
    if (!in_statement) statement_end_ = origin_;
  }

  void leave() {
    Place place = open_.back();
    open_.pop_back();
    if (place.grows && place.text.empty()) {
      place.end = size_;
    } else if (place.grows) {
      // A range has to end after it starts in the user's file too.
      bool has_grown = place.end != size_;
      origin_ = statement_end_;
      put(' ');
      if (has_grown) place.end = size_;
    }
    places_.push_back(place);
  }

  void put(char letter) {
    characters_.Put(letter, origin_);
    size_++;
  }

  parser::AllCookedSources& sources_;
  parser::CookedSource& characters_;
  size_t size_ = 0;
  parser::Provenance origin_ = sources_.allSources().CompilerInsertionProvenance(' ');
  parser::Provenance statement_end_ = origin_;
  std::vector<Place> open_;
  std::vector<Place> places_;
};

}  // namespace

void layOut(Tree& tree) {
  Layout layout(const_cast<parser::AllCookedSources&>(tree.sources));
  parser::Walk(tree.program, layout);
  layout.finish();
}

}  // namespace ferry::flang
