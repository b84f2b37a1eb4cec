/** `theirs`, without what `mine` has removed from `base`, and with what it has added. */
export function mergeLists<T>(base: T[], mine: T[], theirs: T[]) {
  const isIn = (list: T[]) => {
    const texts = new Set(list.map((item) => JSON.stringify(item)));
    return (item: T) => texts.has(JSON.stringify(item));
  };
  const [wasThere, isMine, isTheirs] = [isIn(base), isIn(mine), isIn(theirs)];
  return [
    ...theirs.filter((item) => isMine(item) || !wasThere(item)),
    ...mine.filter((item) => !wasThere(item) && !isTheirs(item)),
  ];
}
