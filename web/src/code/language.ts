import type {
  CompletionList,
  Diagnostic,
  Hover,
  Markup,
  Position,
  Range,
  SignatureHelp,
} from "../api/types";
import { monaco } from "./monaco";

interface Cursor {
  text: string;
  position: Position;
}

/** Answers in the shapes of the Language Server Protocol. This file only converts them. */
export interface LanguageService {
  complete?(cursor: Cursor): Promise<CompletionList>;
  hover?(cursor: Cursor): Promise<Hover>;
  signature?(cursor: Cursor): Promise<SignatureHelp>;
  problems(text: string): Promise<Diagnostic[]>;
}

type Model = monaco.editor.ITextModel;

export const services = new WeakMap<Model, LanguageService>();

// The protocol's CompletionItemKind counts from 1 in this order; Monaco numbers them otherwise.
const kinds = `Text Method Function Constructor Field Variable Class Interface Module Property Unit
  Value Enum Keyword Snippet Color File Reference Folder EnumMember Constant Struct Event Operator
  TypeParameter`.split(/\s+/) as (keyof typeof monaco.languages.CompletionItemKind)[];

const toRange = ({ start, end }: Range) =>
  new monaco.Range(start.line + 1, start.character + 1, end.line + 1, end.character + 1);

function toMarkdown({ kind, value }: Markup) {
  return { value: kind === "markdown" ? value : value.replace(/[!-/:-@[-`{-~]/g, "\\$&") };
}

const cursorAt = (model: Model, { lineNumber, column }: monaco.Position): Cursor => ({
  text: model.getValue(),
  position: { line: lineNumber - 1, character: column - 1 },
});

/** Help that cannot be had is simply not offered. */
const ask = <T>(model: Model, question: (service: LanguageService) => Promise<T> | undefined) => {
  const service = services.get(model);
  return service && question(service)?.catch(() => undefined);
};

const checked = new WeakMap<Model, { version: number; diagnostics: Diagnostic[] }>();

async function diagnose(model: Model) {
  const version = model.getVersionId();
  const diagnostics = await ask(model, (service) => service.problems(model.getValue()));
  if (!diagnostics || model.isDisposed() || model.getVersionId() !== version) return undefined;
  checked.set(model, { version, diagnostics });
  return diagnostics;
}

/** Underlines the model's problems and returns them, unless the text has changed meanwhile. */
export async function underlineProblems(model: Model) {
  const diagnostics = await diagnose(model);
  if (!diagnostics) return undefined;
  const { Error, Warning } = monaco.MarkerSeverity;
  const markers = diagnostics.map(({ range, severity, message }) => ({
    ...toRange(range),
    severity: severity === 1 ? Error : Warning,
    message,
  }));
  monaco.editor.setModelMarkers(model, "weir", markers);
  return diagnostics;
}

monaco.languages.registerCompletionItemProvider("sql", {
  triggerCharacters: ["@", "{", ".", ":", "(", '"', " "],
  async provideCompletionItems(model, position, { triggerCharacter }) {
    const version = model.getVersionId();
    const list = await ask(model, (service) => service.complete?.(cursorAt(model, position)));
    if (!list || model.isDisposed()) return undefined;
    // Monaco does not ask again for a word that was begun while it waited for this answer.
    const hasWord =
      model.getWordUntilPosition(position).word !== "" ||
      (model.getVersionId() !== version && model.getWordAtPosition(position) !== null);
    // After a space or a bracket, only a short list is a suggestion; a long one is in the way.
    const unasked = !hasWord && (triggerCharacter === " " || triggerCharacter === "(");
    if (unasked && (list.isIncomplete || list.items.length > 40)) return undefined;
    return {
      incomplete: list.isIncomplete,
      suggestions: list.items.map((item) => ({
        label: { label: item.label, description: item.detail },
        kind: monaco.languages.CompletionItemKind[kinds[item.kind - 1] ?? "Text"],
        detail: item.detail,
        documentation: item.documentation && toMarkdown(item.documentation),
        sortText: item.sortText,
        filterText: item.filterText,
        insertText: item.textEdit.newText,
        range: toRange(item.textEdit.range),
      })),
    };
  },
});

monaco.languages.registerHoverProvider("sql", {
  async provideHover(model, position) {
    const hover = await ask(model, (service) => service.hover?.(cursorAt(model, position)));
    return hover && { range: toRange(hover.range), contents: [toMarkdown(hover.contents)] };
  },
});

/** Where the name at that position is defined. The hover's answer carries it. */
export async function findDefinition(model: Model, position: monaco.Position) {
  const hover = await ask(model, (service) => service.hover?.(cursorAt(model, position)));
  return model.isDisposed() ? undefined : hover?.definition;
}

monaco.languages.registerSignatureHelpProvider("sql", {
  signatureHelpTriggerCharacters: ["(", ","],
  async provideSignatureHelp(model, position) {
    const help = await ask(model, (service) => service.signature?.(cursorAt(model, position)));
    if (!help) return undefined;
    const signatures = help.signatures.map(({ label, documentation, parameters }) => ({
      label,
      documentation: documentation && toMarkdown(documentation),
      parameters: parameters.map((each) => ({ label: each.label as [number, number] })),
    }));
    return { value: { ...help, signatures }, dispose() {} };
  },
});

monaco.languages.registerCodeActionProvider("sql", {
  async provideCodeActions(model, range, { trigger }) {
    const versionId = model.getVersionId();
    const last = checked.get(model);
    let diagnostics = last?.version === versionId ? last.diagnostics : undefined;
    if (trigger === monaco.languages.CodeActionTriggerType.Invoke) {
      diagnostics ??= await diagnose(model);
    }
    const actions = (diagnostics ?? [])
      .filter(({ range: { start, end } }) => {
        return start.line < range.endLineNumber && end.line + 1 >= range.startLineNumber;
      })
      .flatMap(({ data }) => data.fixes)
      .map(({ title, edits }) => ({
        title,
        kind: "quickfix",
        edit: {
          edits: edits.map((edit) => ({
            resource: model.uri,
            versionId,
            textEdit: { range: toRange(edit.range), text: edit.newText },
          })),
        },
      }));
    return { actions, dispose() {} };
  },
});
