// Loaded with --import: the CLI believes that it is on another host, MINUTES_AHEAD minutes from now.
import { syncBuiltinESMExports } from 'node:module';
import os from 'node:os';

const { now } = Date;
delete process.env.NODE_OPTIONS;
os.hostname = () => 'elsewhere';
Date.now = () => now() + Number(process.env.MINUTES_AHEAD ?? 0) * 60_000;
syncBuiltinESMExports();
