/** Every command, by help heading. Each is the file of its name in `commands/`, loaded only when it is called. */
export const CATALOGUE: Record<string, Record<string, string>> = {
  'Setting up:': {
    scaffold: 'write GOAL.md, LOOP.md and a board for a goal',
    demo: 'watch the loop fix a throw-away repository',
    install: 'add skills, hooks and the MCP entry to your agent CLIs',
    uninstall: 'take out what install added',
    doctor: 'check git, the agent, the commands, the hooks and the board',
    scan: "list the project's files, rule files and commands",
  },
  'Running:': {
    run: 'keep an agent working until the Definition of Done passes',
    worker: "take a run's turns and checks from Temporal, on another machine",
    nudge: 'print the text that starts the loop in an agent chat',
    stop: 'end the running loop',
    pause: 'start no new cycle until continue',
    continue: 'go on after a pause or a wait, or when it is stuck',
    suggest: 'put a note in the next brief',
    revise: 'adopt edited checks, or change the interval and limits',
  },
  'Looking:': {
    status: 'show where each loop stands',
    check: 'run the Definition of Done now',
    log: 'show the cycles and their verdicts',
    board: 'draw or edit the board',
    discover: 'turn failing tests, diagnostics and markers into cards',
    serve: 'open the dashboard',
  },
  'Afterwards:': {
    review: 'look at, approve or reject the cards that wait',
    sync: "merge the starting branch into the loop's, and check the result",
    report: 'write the run as Markdown for a pull request',
    finish: 'archive the loop and return to the starting branch',
  },
  'For the agent in a live chat:': {
    next: 'print the brief',
    done: 'have the step judged, and print the next brief',
    select: 'narrow the step to some files',
    verify: 'run the gate without finishing the cycle',
    rollback: 'save the step and undo it',
    mcp: 'serve the loop as MCP tools on stdio',
    hook: "answer an agent CLI's or git's hook",
  },
};
