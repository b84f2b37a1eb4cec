#include "ide/signature.h"

#include "ide/cursor.h"

namespace weir::ide {
namespace {

SignatureHelp HelpWith(const FunctionCall& call, const std::vector<FunctionForm>& forms) {
  const std::string option =
      call.active < call.arguments.size() ? OptionOf(call.arguments[call.active]) : "";
  SignatureHelp help;
  for (const FunctionForm& form : forms) {
    help.signatures.push_back({LabelOf(form, option), Explain(form)});
  }
  const auto is_open_ended = [](const FunctionForm& form) {
    return form.is_variadic || !form.options.empty();
  };
  const auto fitting = std::ranges::find_if(forms, [&](const FunctionForm& form) {
    return is_open_ended(form) || form.parameters.size() > call.active;
  });
  help.active_signature = std::min(static_cast<size_t>(fitting - forms.begin()), forms.size() - 1);
  const FunctionForm& form = forms[help.active_signature];
  help.active_parameter =
      is_open_ended(form) ? std::min(call.active, form.parameters.size()) : call.active;
  return help;
}

}  // namespace

std::optional<SignatureHelp> FindSignature(std::string_view text, size_t offset,
                                           const Vocabulary& vocabulary) {
  // With one more letter, the argument at the offset has a token even when it is empty.
  const Outline outline(std::string(text.substr(0, offset)) + "x");
  const sql::Token* token = outline.TokenAt(offset);
  if (token == nullptr || token->kind == sql::Token::Kind::kDirective) return std::nullopt;
  for (const FunctionCall& call : CallsAround(outline, *token)) {
    const std::vector<FunctionForm> forms =
        FormsOf(call.function->text, outline.IsTablePosition(*call.function), vocabulary);
    if (!forms.empty()) return HelpWith(call, forms);
  }
  return std::nullopt;
}

}  // namespace weir::ide
