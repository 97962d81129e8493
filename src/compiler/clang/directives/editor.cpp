// Some of what Clang 22 gets wrong, or refuses, is settled while it parses a directive. So each
// `#pragma omp` is caught on its way from the preprocessor to the parser, and restated in terms
// that Clang compiles right. edits.h lists the edits.
#include <clang/AST/ASTMutationListener.h>
#include <clang/Lex/Pragma.h>

#include "compiler/clang/directives/edits.h"
#include "compiler/clang/repairs.h"

namespace ferry::driver {
namespace {

using namespace clang;

// Runs Clang's own handler of `#pragma omp`, and edits the tokens that it leaves for the parser.
class DirectiveEditor : public PragmaHandler {
 public:
  DirectiveEditor(Source& source, PragmaHandler& original)
      : PragmaHandler("omp"), source_(source), original_(original) {}

  void HandlePragma(Preprocessor& lexer, PragmaIntroducer introducer, Token& name) override {
    original_.HandlePragma(lexer, introducer, name);
    Token first = source_.read();
    Tokens rest = source_.readRestOfDirective();
    Construct construct(source_, TokenSpan(rest).drop_back(), first.getLocation(),
                        Construct::Place::Alone);
    Tokens bindings = source_.bindings.hide();
    nameBindings(construct, bindings);
    if (construct.directive.startsWith("metadirective")) {
      acceptVersion52(construct);
      resolveMetadirective(construct);
    } else {
      editClauses(construct);
    }
    Tokens edited = construct.tokens(first, rest.back());
    source_.bindings.restore(bindings);
    source_.giveBack(std::move(edited));
  }

 private:
  Source& source_;
  PragmaHandler& original_;
};

// The parser installs its handler after plug-ins have started, and before the first pragma.
class Installer : public PPCallbacks {
 public:
  explicit Installer(std::shared_ptr<Source> source) : source_(std::move(source)) {}

  void PragmaDirective(SourceLocation /*where*/, PragmaIntroducerKind /*kind*/) override {
    Preprocessor& lexer = source_->compiler.getPreprocessor();
    PragmaHandler* original = editor_ ? nullptr : lexer.PragmaHandlers->FindHandler("omp");
    if (!original) return;
    editor_ = std::make_unique<DirectiveEditor>(*source_, *original);
    // When the parser ends it removes whichever handler has the name.
    lexer.RemovePragmaHandler(original);
    lexer.AddPragmaHandler(editor_.get());
  }

 private:
  std::shared_ptr<Source> source_;
  std::unique_ptr<DirectiveEditor> editor_;
};

class DeviceVariables : public ASTConsumer, ASTMutationListener {
 public:
  explicit DeviceVariables(std::shared_ptr<Source> source) : source_(std::move(source)) {}

  ASTMutationListener* GetASTMutationListener() override { return this; }

 private:
  void DeclarationMarkedOpenMPDeclareTarget(const Decl* declaration, const Attr* /*how*/) override {
    if (const auto* variable = dyn_cast<VarDecl>(declaration);
        variable && variable->getIdentifier())
      source_->device_variables.emplace(variable->getName(), variable);
  }

  std::shared_ptr<Source> source_;
};

}  // namespace

void editClauses(Construct& construct) {
  acceptVersion52(construct);
  acceptVersion60(construct);
  markBareKernel(construct);
  computeInductions(construct);
  boundVariantThreads(construct);
  joinReductionItems(construct);
  nameMappedLvalues(construct);
  expandIterators(construct);
  expandStrides(construct);
  returnLoopResults(construct);
  obeyNowaitCondition(construct);
}

Consumer editDirectives(CompilerInstance& compiler) {
  auto source = std::make_shared<Source>(compiler);
  Preprocessor& lexer = compiler.getPreprocessor();
  lexer.addPPCallbacks(std::make_unique<Installer>(source));
  if (compiler.getLangOpts().CPlusPlus)
    lexer.setTokenWatcher([source](const Token& token) { source->bindings.see(token); });
  return std::make_unique<DeviceVariables>(source);
}

}  // namespace ferry::driver
