// Since OpenMP 5.0, a variable in a `lastprivate` or `linear` clause of a combined target construct
// is also mapped `tofrom`. Clang 22 passes such a scalar by value, so its result never comes back.
// It decides that while parsing, so this adds the map clause to the directive's tokens.
#include <clang/Lex/Pragma.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>

#include <utility>
#include <vector>

#include "driver/plugin/repairs.h"

namespace ferry::driver {
namespace {

using namespace clang;
using Tokens = std::vector<Token>;

bool isWord(const Token& token, StringRef word) {
  return token.is(tok::identifier) && token.getIdentifierInfo()->getName() == word;
}

// The variables that the clauses called `name` list: `a` and `b` for map(to: a[0:n], b).
Tokens variablesOf(const Tokens& directive, StringRef name) {
  Tokens variables, listed;
  int depth = 0;
  bool inside = false;
  for (size_t at = 1; at < directive.size(); at++) {
    const Token &token = directive[at], &before = directive[at - 1];
    if (token.isOneOf(tok::l_paren, tok::l_square) && depth++ == 0) inside = isWord(before, name);
    if (token.isOneOf(tok::r_paren, tok::r_square)) depth--;
    // Modifiers end at the colon, except in `linear`, where they start at it.
    if (token.is(tok::colon) && depth == 1 && name == "linear") inside = false;
    if (token.is(tok::colon) && depth == 1 && name != "linear") listed.clear();
    if (inside && depth == 1 && token.is(tok::identifier) &&
        before.isOneOf(tok::l_paren, tok::comma, tok::colon) &&
        directive[at + 1].isOneOf(tok::r_paren, tok::comma, tok::colon, tok::l_square))
      listed.push_back(token);
    if (depth == 0) llvm::append_range(variables, std::exchange(listed, {}));
  }
  return variables;
}

// The positions of the tokens around each directive in when(selector: ...) and otherwise(...).
std::vector<std::pair<ptrdiff_t, ptrdiff_t>> variantsOf(const Tokens& metadirective) {
  std::vector<std::pair<ptrdiff_t, ptrdiff_t>> variants;
  ptrdiff_t first = 0;
  int depth = 0;
  for (auto [at, token] : llvm::enumerate(metadirective)) {
    if (token.isOneOf(tok::l_paren, tok::l_brace) && depth++ == 0) first = at;
    if (token.is(tok::colon) && depth == 1) first = at;
    if (token.isOneOf(tok::r_paren, tok::r_brace) && --depth == 0) variants.emplace_back(first, at);
  }
  return variants;
}

// Runs Clang's own handler of `#pragma omp`, and edits the tokens that it leaves for the parser.
class DirectiveEditor : public PragmaHandler {
 public:
  DirectiveEditor(CompilerInstance& compiler, PragmaHandler& original)
      : PragmaHandler("omp"), compiler_(compiler), original_(original) {}

  void HandlePragma(Preprocessor& lexer, PragmaIntroducer introducer, Token& first) override {
    original_.HandlePragma(lexer, introducer, first);
    Tokens directive;
    for (int depth = 0; directive.empty() || depth > 0;) {
      lexer.Lex(directive.emplace_back());
      depth += directive.back().is(tok::annot_pragma_openmp);
      depth -= directive.back().isOneOf(tok::annot_pragma_openmp_end, tok::eof);
    }
    edit(directive);

    auto stream = std::make_unique<Token[]>(directive.size());
    llvm::copy(directive, stream.get());
    lexer.EnterTokenStream(std::move(stream), directive.size(), /*DisableMacroExpansion=*/true,
                           /*IsReinject=*/false);
  }

 private:
  // The first and the last token only delimit it.
  void edit(Tokens& directive) const {
    if (directive.size() <= 2) return;
    if (isWord(directive[1], "target"))
      for (const Token& variable : unmappedResults(directive)) addMap(directive, variable);
    if (!isWord(directive[1], "metadirective")) return;
    std::vector variants = variantsOf(directive);
    for (auto [first, last] : llvm::reverse(variants)) {
      Tokens variant(directive.begin() + first, directive.begin() + last + 1);
      edit(variant);
      directive.insert(directive.begin() + last, variant.begin() + (last - first),
                       variant.end() - 1);
    }
  }

  Tokens unmappedResults(const Tokens& directive) const {
    Tokens results = variablesOf(directive, "linear");
    // Mapping the pointer itself would hand the kernel a host address to step through.
    llvm::erase_if(results, [&](const Token& variable) { return isPointer(variable); });
    llvm::append_range(results, variablesOf(directive, "lastprivate"));
    for (StringRef clause : {"map", "is_device_ptr", "has_device_addr"})
      for (const Token& mapped : variablesOf(directive, clause))
        llvm::erase_if(results, [&](const Token& variable) {
          return variable.getIdentifierInfo() == mapped.getIdentifierInfo();
        });
    return results;
  }

  bool isPointer(const Token& name) const {
    Sema& sema = compiler_.getSema();
    for (auto found = sema.IdResolver.begin(name.getIdentifierInfo());
         found != sema.IdResolver.end(); ++found)
      if (const auto* variable = dyn_cast<ValueDecl>(*found))
        return variable->getType().getNonReferenceType()->isPointerType();
    return false;
  }

  void addMap(Tokens& directive, const Token& variable) const {
    Preprocessor& lexer = compiler_.getPreprocessor();
    auto make = [&](tok::TokenKind kind, StringRef text) {
      Token token;
      token.startToken();
      token.setKind(kind);
      lexer.CreateString(text, token, variable.getLocation(), variable.getLocation());
      if (kind == tok::identifier) token.setIdentifierInfo(lexer.getIdentifierInfo(text));
      return token;
    };
    directive.insert(directive.end() - 1, {make(tok::identifier, "map"), make(tok::l_paren, "("),
                                           variable, make(tok::r_paren, ")")});
  }

  CompilerInstance& compiler_;
  PragmaHandler& original_;
};

// The parser installs its handler after plug-ins have started, and before the first pragma.
class Installer : public PPCallbacks {
 public:
  explicit Installer(CompilerInstance& compiler) : compiler_(compiler) {}

  void PragmaDirective(SourceLocation /*where*/, PragmaIntroducerKind /*kind*/) override {
    Preprocessor& lexer = compiler_.getPreprocessor();
    PragmaHandler* original = editor_ ? nullptr : lexer.PragmaHandlers->FindHandler("omp");
    if (!original) return;
    editor_ = std::make_unique<DirectiveEditor>(compiler_, *original);
    // When the parser ends it removes whichever handler has the name.
    lexer.RemovePragmaHandler(original);
    lexer.AddPragmaHandler(editor_.get());
  }

 private:
  CompilerInstance& compiler_;
  std::unique_ptr<DirectiveEditor> editor_;
};

}  // namespace

void addImpliedMaps(CompilerInstance& compiler) {
  compiler.getPreprocessor().addPPCallbacks(std::make_unique<Installer>(compiler));
}

}  // namespace ferry::driver
