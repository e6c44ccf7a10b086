// Makes goal-loop take this machine for a Mac whose `ps` shows no environment or, with PS=forbidden, cannot be run.
const childProcess = require('node:child_process');

const { spawnSync } = childProcess;
Object.defineProperty(process, 'platform', { value: 'darwin' });
childProcess.spawnSync = (file, args, options) => {
  if (file !== 'ps') return spawnSync(file, args, options);
  if (process.env.PS === 'forbidden') return spawnSync('/no/such/ps', args, options);
  return spawnSync(
    file,
    args.map((arg) => (arg === '-axEww' ? '-Aww' : arg)),
    options,
  );
};
require('node:module').syncBuiltinESMExports();
