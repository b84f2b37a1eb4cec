import "./code.css";

import { type Ref, useEffect, useEffectEvent, useImperativeHandle, useRef } from "react";

import type { Definition, Diagnostic, Language, Position } from "../api/types";
import { findDefinition, type LanguageService, services, underlineProblems } from "./language";
import { fontFamily, monaco } from "./monaco";

/** A part of the text, and where it starts. */
export interface Excerpt {
  text: string;
  start: Position;
}

export interface CodeEditorHandle {
  insert: (text: string) => void;
  /** Both count from 1. */
  goTo: (line: number, column: number) => void;
  /** Nothing if only blanks are selected. */
  getSelection: () => Excerpt | undefined;
  showNextProblem: () => void;
  focus: () => void;
}

/** The text lives outside React, so that a render that is late never undoes a keystroke. */
export interface TextSource {
  getText: () => string;
  setText: (text: string) => void;
  subscribe: (listener: () => void) => () => void;
}

interface CodeEditorProps {
  ref?: Ref<CodeEditorHandle>;
  label: string;
  source: TextSource;
  language?: "sql" | "toml" | Language;
  readOnly?: boolean;
  service: LanguageService;
  /** The problems are looked for again when this changes, as well as when the text does. */
  context?: unknown;
  onProblems?: (diagnostics: Diagnostic[]) => void;
  /** Ctrl+Enter. */
  onSubmit?: () => void;
  submitLabel?: string;
  /** Escape, when it has nothing to close. */
  onLeave?: () => void;
  onSelection?: (hasSelection: boolean) => void;
  /** F12 or Ctrl+click on a name that is defined elsewhere. */
  onDefinition?: (definition: Definition) => void;
}

const options: monaco.editor.IStandaloneEditorConstructionOptions = {
  fontFamily,
  fontSize: 12.5,
  lineHeight: 20,
  automaticLayout: true,
  fixedOverflowWidgets: true,
  minimap: { enabled: false },
  padding: { top: 10, bottom: 10 },
  lineNumbersMinChars: 4,
  lineDecorationsWidth: 12,
  overviewRulerBorder: false,
  hideCursorInOverviewRuler: true,
  scrollBeyondLastLine: false,
  scrollbar: { verticalScrollbarSize: 8, useShadows: false },
  renderFinalNewline: "on",
  renderValidationDecorations: "on",
  wordWrap: "on",
  wrappingIndent: "indent",
  guides: { indentation: false },
  acceptSuggestionOnEnter: "off",
  acceptSuggestionOnCommitCharacter: false,
  wordBasedSuggestions: "off",
  quickSuggestions: { other: "on", comments: "on", strings: "off" },
  suggest: { showWords: false },
};

const nothingToClose =
  "!suggestWidgetVisible && !parameterHintsVisible && !findWidgetVisible && " +
  "!markersNavigationVisible && !editorHoverVisible && !editorHasSelection && " +
  "!editorHasMultipleSelections";

export default function CodeEditor(props: CodeEditorProps) {
  const {
    label,
    source,
    readOnly,
    service,
    context,
    language = "sql",
    submitLabel = "Run",
  } = props;
  const host = useRef<HTMLDivElement>(null);
  const editor = useRef<monaco.editor.IStandaloneCodeEditor>(null);
  const onProblems = useEffectEvent((found: Diagnostic[]) => props.onProblems?.(found));
  const onSubmit = useEffectEvent(() => props.onSubmit?.());
  const onLeave = useEffectEvent(() => props.onLeave?.());
  const onSelection = useEffectEvent((has: boolean) => props.onSelection?.(has));
  const onDefinition = useEffectEvent((found: Definition) => props.onDefinition?.(found));
  const hasDefinitions = props.onDefinition !== undefined;

  useImperativeHandle(props.ref, () => ({
    insert(text) {
      const range = editor.current?.getSelection();
      if (!range) return;
      editor.current?.pushUndoStop();
      editor.current?.executeEdits("insert", [{ range, text, forceMoveMarkers: true }]);
      editor.current?.focus();
    },
    goTo(lineNumber, column) {
      editor.current?.setPosition({ lineNumber, column });
      editor.current?.revealLineInCenterIfOutsideViewport(lineNumber);
      editor.current?.focus();
    },
    getSelection() {
      const range = editor.current?.getSelection();
      const text = range && editor.current?.getModel()?.getValueInRange(range);
      if (!range || !text?.trim()) return undefined;
      return { text, start: { line: range.startLineNumber - 1, character: range.startColumn - 1 } };
    },
    showNextProblem() {
      editor.current?.focus();
      editor.current?.trigger("status", "editor.action.marker.next", null);
    },
    focus: () => editor.current?.focus(),
  }));

  useEffect(() => {
    if (!host.current) return;
    const model = monaco.editor.createModel(source.getText(), language);
    model.updateOptions({ tabSize: language === "python" ? 4 : 2 });
    const created = monaco.editor.create(host.current, { ...options, model });
    editor.current = created;
    const actions = [
      created.addAction({
        id: "weir.submit",
        label: submitLabel,
        keybindings: [monaco.KeyMod.CtrlCmd | monaco.KeyCode.Enter],
        run: () => onSubmit(),
      }),
      created.addAction({
        id: "weir.leave",
        label: "Move the Focus out of the Editor",
        keybindings: [monaco.KeyCode.Escape],
        keybindingContext: nothingToClose,
        run: () => onLeave(),
      }),
      ...(hasDefinitions ? followDefinitions(created, (found) => onDefinition(found)) : []),
    ];
    onSelection(false);
    created.onDidChangeCursorSelection(({ selection }) =>
      onSelection(model.getValueInRange(selection).trim() !== ""),
    );
    const unsubscribe = bind(model, source);
    return () => {
      unsubscribe();
      actions.forEach((action) => action.dispose());
      created.dispose();
      model.dispose();
    };
  }, [source, language, submitLabel, hasDefinitions]);

  useEffect(() => {
    editor.current?.updateOptions({ readOnly, ariaLabel: label });
  }, [source, readOnly, label]);

  useEffect(() => {
    const model = editor.current?.getModel();
    if (!model) return;
    services.set(model, service);
    const check = () => void underlineProblems(model).then((found) => found && onProblems(found));
    let timer = setTimeout(check, 100);
    const listener = model.onDidChangeContent(() => {
      clearTimeout(timer);
      timer = setTimeout(check, 200);
    });
    return () => {
      clearTimeout(timer);
      listener.dispose();
    };
  }, [source, service, context]);

  return <div ref={host} className="code-editor" />;
}

function followDefinitions(
  editor: monaco.editor.IStandaloneCodeEditor,
  onFound: (definition: Definition) => void,
) {
  async function follow(position: monaco.Position | null) {
    const model = editor.getModel();
    const definition = model && position && (await findDefinition(model, position));
    if (definition) onFound(definition);
  }
  return [
    editor.addAction({
      id: "weir.definition",
      label: "Go to Definition",
      keybindings: [monaco.KeyCode.F12],
      contextMenuGroupId: "navigation",
      run: () => follow(editor.getPosition()),
    }),
    editor.onMouseUp(({ event, target }) => {
      const isOnText = target.type === monaco.editor.MouseTargetType.CONTENT_TEXT;
      const isClick = event.leftButton && editor.getSelection()?.isEmpty();
      if (isOnText && isClick && (event.ctrlKey || event.metaKey)) void follow(target.position);
    }),
  ];
}

/** Keeps the two equal. Only typing writes to the source, so opening a file never changes it. */
function bind(model: monaco.editor.ITextModel, source: TextSource) {
  let shown = source.getText();
  let following = false;
  model.onDidChangeContent(() => {
    if (following) return;
    shown = model.getValue(undefined, true);
    source.setText(shown);
  });
  return source.subscribe(() => {
    if (source.getText() === shown) return;
    shown = source.getText();
    following = true;
    model.pushStackElement();
    model.pushEditOperations(null, [difference(model, shown)], () => null);
    model.pushStackElement();
    following = false;
  });
}

/** One edit that leaves the equal lines at both ends alone, and so a cursor in them. */
function difference(model: monaco.editor.ITextModel, text: string) {
  const before = model.getLinesContent();
  const after = text.replace(/^\uFEFF/, "").split(/\r?\n/);
  const shorter = Math.min(before.length, after.length);
  let head = 0;
  while (head < shorter - 1 && before[head] === after[head]) head++;
  let tail = 0;
  while (head + tail < shorter - 1 && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const endLine = before.length - tail;
  return {
    range: new monaco.Range(head + 1, 1, endLine, model.getLineMaxColumn(endLine)),
    text: after.slice(head, after.length - tail).join("\n"),
  };
}
