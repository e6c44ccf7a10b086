import { join } from 'node:path';
import type { FrozenSettings } from '../config/settings.ts';
import { savesPrefix } from '../git/saves/saves.ts';
import type { Repository } from '../system/repository.ts';
import { CloneSource } from '../workspace/copy/clone.ts';
import { withSnapshot } from '../workspace/copy/local-files.ts';
import { type Slot, workspaceRoot, workspacesFolder } from '../workspace/copy/places.ts';
import { ProjectCopy } from '../workspace/copy/project-copy.ts';
import { type Survey, type SurveyRequest, surveyCheckout } from '../workspace/copy/survey.ts';
import { branchOf, type Loop } from './loop.ts';

/** Every command of the person's that runs in a workspace. */
export function commandsOf({ criteria, settings, discovery }: FrozenSettings): string[] {
  const { tests, verify, score, services = [], setup, agent } = settings;
  return [
    ...[tests?.run, ...verify, score?.run, setup, agent && 'command' in agent ? agent.command : undefined],
    ...criteria.map(({ command }) => command),
    ...services.flatMap(({ start, ready }) => [start, ready]),
    ...discovery.commands,
  ].filter((command) => command !== undefined);
}

/** One loop's private copies of the project, and what they take from the checkout. A runner's workers share it. */
export class Workspaces {
  private readonly source: CloneSource;
  private surveyed: { frozen: FrozenSettings; survey: Promise<Survey> } | undefined;

  /**
   * `agentCommands` are those that flags gave. Only a run takes a new snapshot of the person's files: a command that
   * an agent calls must see the same as that run's checks.
   */
  constructor(
    private readonly loop: Loop,
    private readonly run?: { agentCommands: string[] },
  ) {
    this.source = new CloneSource(loop.repository as Repository);
  }

  rootOf(slot: Slot): string {
    return workspaceRoot(this.loop.root, this.loop.project, slot);
  }

  copyAt(root: string, survey: () => Promise<Survey> = () => this.survey()): ProjectCopy {
    const { loop } = this;
    // By this `goal-loop` finds its loop when it is called there.
    const place = JSON.stringify({ anchor: loop.anchor, root: loop.root });
    return new ProjectCopy(root, {
      source: this.source,
      branch: branchOf(loop),
      refs: () => this.refs(),
      survey,
      gitFiles: { [`goal-loop/${loop.project}/place.json`]: place },
    });
  }

  surveyRequest(): SurveyRequest {
    const { root: checkout, anchor, ledger } = this.loop;
    const { frozen } = ledger.read();
    return {
      checkout,
      anchor,
      dir: frozen.settings.dir,
      commands: [...commandsOf(frozen), ...(this.run?.agentCommands ?? [])],
    };
  }

  /** The checkout as it was when the run began, or last waited for the person. */
  survey(): Promise<Survey> {
    const { root, project, ledger } = this.loop;
    const { frozen } = ledger.read();
    const snapshot = join(workspacesFolder(root, project), '.snapshot');
    if (this.surveyed?.frozen !== frozen) {
      const survey = surveyCheckout(this.surveyRequest()).then((seen) =>
        withSnapshot(seen, snapshot, this.run !== undefined),
      );
      this.surveyed = { frozen, survey };
    }
    return this.surveyed.survey;
  }

  /** The person may have mended a setting, or installed something. */
  lookAgain(): void {
    this.surveyed = undefined;
  }

  /** The saved steps, and copies of the branches that a check may compare with. */
  private refs(): string[] {
    const { branch, frozen } = this.loop.ledger.read();
    const words = commandsOf(frozen)
      .filter((command) => /\bgit\b|since|base/.test(command))
      .flatMap((command) => command.split(/[^\w./-]|\.\.+/));
    const branches = new Set([branch?.from, 'main', 'master', ...words].filter(Boolean));
    return [savesPrefix(this.loop.project), ...[...branches].map((name) => `refs/heads/${name}`)];
  }
}
