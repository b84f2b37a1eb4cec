import { useState } from "react";

import { body, isConflict, server } from "../../api/client";
import type { Item } from "../../api/types";
import { byId } from "../queries";

/**
 * For a dialog that changes or deletes an item, on the version with which it was opened. After a
 * conflict it asks for the item alone, since a fresh list might take the dialog's row away.
 */
export function useItemChange(item: Item) {
  const [begun, setBegun] = useState(item);
  const [theirs, setTheirs] = useState<Item>();

  async function attempt(request: Promise<unknown>) {
    try {
      await request;
    } catch (error) {
      if (isConflict(error))
        setTheirs(await body(server.GET("/api/workspace/item", byId(item.id))));
      throw error;
    }
  }

  const params = { query: { id: item.id, seen: begun.version } };
  return {
    begun,
    update: (change: Partial<Pick<Item, "name" | "description" | "folder">>) =>
      attempt(body(server.PATCH("/api/workspace/item", { params, body: change }))),
    remove: () => attempt(body(server.DELETE("/api/workspace/item", { params }))),
    onLoadTheirs: theirs && theirs.version !== begun.version ? () => setBegun(theirs) : undefined,
  };
}
