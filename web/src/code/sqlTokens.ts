const keywords = `all and anti as asc asof between by case cast copy create cross desc distinct else
  end except exclude exists false filter first following from full group having ilike in inner
  insert intersect into is join last lateral left like limit macro not null nulls offset on or order outer
  over partition pivot preceding qualify recursive replace right rows select semi table then to true
  unbounded union unpivot using values when where window with`;

/** For colour only. The first pattern that matches wins. */
export const sqlTokens = [
  { kind: "directive", pattern: /--\s*@.*/ },
  { kind: "comment", pattern: /--.*/ },
  { kind: "reference", pattern: /\{\{[^{}]*\}\}/ },
  { kind: "string", pattern: /'[^']*'?/ },
  { kind: "name", pattern: /"[^"]*"?|`[^`]*`?/ },
  { kind: "keyword", pattern: new RegExp(`(?:${keywords.split(/\s+/).join("|")})\\b`) },
  { kind: "name", pattern: /[a-z_]\w*/ },
  { kind: "number", pattern: /\d[\d_]*(?:\.\d+)?(?:e[+-]?\d+)?/ },
];
