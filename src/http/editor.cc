#include "http/editor.h"

namespace weir::http {

EditorOperations AllEditorOperations() {
  EditorOperations all;
  for (const auto group : {CanvasOperations, CodeOperations, ProjectOperations, RunOperations,
                           ResultOperations, InsightOperations, TableOperations})
    all.merge(group());
  return all;
}

}  // namespace weir::http
