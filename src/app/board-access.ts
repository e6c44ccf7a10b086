import { resolve } from 'node:path';
import { Board, type Card, type CardChange } from '../../board-adapter/index.ts';
import { isClosed, isOpen, isWork } from '../cards/kinds.ts';
import { documentsStamp } from '../config/documents.ts';
import { type Loop, loopAt, openLoop } from '../loop/loop.ts';
import { findLoops, type LoopChoice, realPath } from '../state/locate.ts';
import { commandSourceProblem } from './check.ts';
import { mayBeAgent, verifyIsPerson } from './person.ts';

export interface BoardAccess {
  board: Board;
  /** Throw a refusal for what is the person's to do. */
  guardChange(card: Card, change: CardChange): void;
  guardCreate(fields: { status?: string | undefined }): void;
  /** The cards left that the loop would work on, blocked ones included. */
  drained(): Card[];
  /** Why there may be work that has no card yet. */
  blind(): Promise<string | undefined>;
}

function boardAccess(loop: Loop): BoardAccess {
  // Past the mirror, what may be the agent's edit is looked over at the end of the cycle like any made by hand.
  const board = mayBeAgent(loop) ? new Board(loop.board.dir) : loop.board;
  const guardStatus = (status: string | undefined): void => {
    if (status && isClosed({ status })) verifyIsPerson(loop, 'Closing or archiving a card');
    else if (status && !isOpen({ status })) verifyIsPerson(loop, 'Handing a card off without proof');
  };
  return {
    board,
    guardChange: (card, { status }) => guardStatus(status === card.status ? undefined : status),
    guardCreate: ({ status }) => guardStatus(status),
    drained() {
      const { frozen } = loop.ledger.read();
      return board.list().cards.filter((card) => isWork(card, frozen));
    },
    async blind() {
      const { frozen, stamp, run, sourceProblem } = loop.ledger.read();
      const hasNoCommands = frozen.discovery.commands.length === 0 && stamp === documentsStamp(loop.anchor);
      // A check that the loop started comes straight after discovery. Anyone else's must look for itself.
      if (hasNoCommands || (run && process.env.GOAL_LOOP_ANCHOR === loop.anchor)) return sourceProblem;
      return commandSourceProblem(loop);
    },
  };
}

export function openBoardFor(choice: LoopChoice & { dir?: string | undefined }): BoardAccess {
  if (choice.dir === undefined) return boardAccess(openLoop(choice));
  const dir = resolve(choice.dir);
  const place = findLoops().find(({ anchor }) => resolve(anchor, 'board') === realPath(dir));
  if (place) return boardAccess(loopAt(place));
  const board = new Board(dir);
  return {
    board,
    guardChange() {},
    guardCreate() {},
    blind: async () => undefined,
    drained: () => board.list().cards.filter(isOpen),
  };
}
