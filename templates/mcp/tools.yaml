# What an agent reads about goal-loop's MCP tools.
instructions: >-
  goal-loop keeps you working toward a goal until shell checks pass. Use it only when the person asks for it. Then call
  `next` for a brief, make that one step, and call `done`, which judges and commits it and gives the next brief. Go on
  until it says that the loop has ended or is waiting. Where a text names a command such as `goal-loop done`, the tool
  of that name does the same. If your prompt is a brief that tells you to end your turn, a runner drives: call neither.

shared:
  project: The loop's name. Needed only where the repository has several.
  interval_secs: The wait between cycles, in seconds.
  max_cycles: Stop after this many cycles. 0 is no limit of yours. Never above the person's limit.
  max_runtime_secs: Stop this long after the start. 0 is no limit of yours. Never above the person's limit.
  message: An instruction to repeat in every later brief. It cannot change the goal or the checks.
  id: The card's number.
  priority: low, medium, high or critical.

tools:
  next:
    about: Get the brief for one step toward the goal. Starts or resumes the loop in this chat. While a cycle is open it gives the same brief again.
    change: What the person wants changed in the proposal, in their words.
    'yes': Only after the person has agreed, in so many words, to the proposal or to going on past their limit.
  done:
    about: Have your step judged and committed or undone, and get the verdict and the next brief. Call it once after each step.
    summary: What you changed. It becomes the commit's subject.
    status: 'progress: the card needs more steps, or a new test is red on purpose. blocked: give the card up. waiting: you left a job running.'
    next: What the next cycle should do.
    tried: The approach that you took.
    learned: Something that later cycles should know.
    wrong_test: Why a red test is itself wrong. The person decides.
    cards: A plan, or more work that you found. `verify` is a shell command that exits 0 once the card is finished. `after` names the `key` or id of each card that must come first.
    requirements: In a proposal, each thing that the goal asks, with the `key` of its card or why it is left out.
    services: In a proposal, the commands that start the application on $GOAL_LOOP_PORT, and that pass once it answers.
    finished: Where the brief offers several cards, those that the step completes.
    tests: For each of several finished cards, by its number, the names of its tests.
    promote: Backlog cards to work on.
    criteria: Shell commands, when the brief asks you to propose criteria. To correct one that was proposed, give `command` and `replaces`.
    wait_secs: With status waiting, for how long.
  status:
    about: Show where each loop stands, as of its last check. Runs nothing.
  select:
    about: Narrow the open step to some files. A change to any other is then refused.
    paths: Files, folders or globs, absolute or from the folder that the chat works in.
    objective: What the step is for.
  verify:
    about: Run the gate on the open step to see whether it would be kept. Commits nothing, and the cycle stays open.
    status: What you are going to report.
  rollback:
    about: Save the open step and undo it. The cycle stays open for another try.
  scan:
    about: List the project's folders, rule files, and test, lint and type-check commands. Needs no loop.
    depth: How many levels of folders to show.
  board_list:
    about: List the loop's cards without their bodies.
    status: Only cards in this column. Without it, all but the archived.
    offset: How many cards to pass over, for the next page.
  board_show:
    about: Show one card with its body and notes.
  board_create:
    about: Add a card for work that you found.
    title: One line.
    body: Details, in Markdown.
    verify: A shell command that exits 0 once the card is finished.
    status: todo (the default) or backlog.
    depends_on: Cards that must be finished first.
  board_edit:
    about: Add a note to a card, change its priority, or move it between backlog and todo. Cards go to review by their proof, and only the person closes them.
    note: One paragraph to add to the card.
    status: backlog or todo.
  monitor_start:
    about: Start the loop in this chat with a pace and limits, and get the first brief. On a running loop it changes them and keeps the count.
  monitor_update:
    about: Change the running loop's instruction, pace or limits. The count of cycles is kept.
  autonudge_stop:
    about: Ask to end the loop. The reason is checked, and an untrue one is refused. For "DoD met" your open step is judged first, as by `done`.
    reason: '"DoD met", or "sentinel" where a STOP file exists, or that the person has just asked you to stop.'
  session_ledger_record:
    about: Record where your work stands, so that it reaches this cycle's verdict and outlives your context. What you leave out keeps its value.
    phase: A word or two, such as implementing. It never ends the loop.
    next: The concrete next step, for the next brief.
    tried_approach: An approach that you tried.
    tried_rejected_because: Why it did not work.
    event: One line on what you changed. It is the commit's subject unless `done` gives a summary.
  session_ledger_read:
    about: Read the goal, the criteria, what you recorded, the approaches that failed and the last verdicts. Use it after a compaction.
  send_message:
    about: Notify the person of a milestone through the loop's desktop, command or webhook channels. Not for routine progress.
    text: The message.
    title: A few words to put before it.

phrases:
  busy: The checks are still running, and nothing is lost. Change no file, and call `{{tool}}` again for the result.
  persons: '{{act}} is for the person to do, not the agent. {{fix}}'
  close.act: Closing or archiving a card
  close.fix: Say what you need in your report.
  review.act: Handing a card off without proof
  review.fix: Finish its work and call `done`; it goes to review when its proof passes.
  verdict.act: Changing a card that has been handed off
  verdict.fix: Add a card for what is left.
  column: A card can be put in backlog or todo, not in {{status}}. The loop claims cards itself.
  nothing: Nothing was given. Give at least one of {{names}}.
  bound.raised: The person set {{name}} to {{value}}, and only they can raise or remove it. Give {{value}} or less, or leave it out. Nothing was changed.
  bound.reached: 'The loop has ended ({{reason}}): {{message}} A new run would get around the limits that the person set. Tell them; only if they ask you to go on, call `next` with yes.'
  not-in-chat: '{{project}} is not running in a chat. {{#pid}}A runner drives it (pid {{.}}); the person can change it with goal-loop revise.{{/pid}}{{^pid}}Start it with `monitor_start` or `next`.{{/pid}}'
  pace: 'Cycles so far: {{cycles}}. interval_secs {{interval_secs}}, max_cycles {{max_cycles}}, max_runtime_secs {{max_runtime_secs}} (0 is none).'
  stop.idle: '{{project}} is not running, so there is nothing to stop. {{message}}'
  stop.unjudged: The criteria pass on the files as they are, but no loop is running to confirm that. Call `next`.
  stop.unmet: 'Refused: the Definition of Done is not met.'
  stop.no-sentinel: 'Refused: there is no STOP file, and you may not make one.'
  stop.no-reason: >-
    Refused: the loop ends when its criteria pass, or when the person stops it (goal-loop stop, or a STOP file).
    If you cannot go on with this card, call `done` with status blocked. If the person asked you to stop, tell them how.
  stop.red: 'Criteria that are still red:'
  recorded: Recorded for cycle {{cycle}}.
  tried: '{{approach}}{{#because}} (rejected: {{.}}){{/because}}'
  message.noted: 'The agent says: {{text}}'
  message.sent: The message is in the loop's log, and went to the person's notification channels, if they have any.
