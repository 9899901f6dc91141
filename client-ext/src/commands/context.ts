import type { Agents } from "../agents";
import type { Cards } from "../cards";
import type { Composers } from "../composers";
import type { Documents } from "../documents";
import type { Drafts } from "../drafts";
import type { Resumables } from "../resumables";
import type { Server } from "../server/server";
import type { Terminals } from "../terminal/terminals";

/** What commands work with. */
export interface Context {
  server: Server;
  agents: Agents;
  resumables: Resumables;
  terminals: Terminals;
  documents: Documents;
  drafts: Drafts;
  composers: Composers;
  cards: Cards;
}
