import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';
import { packagePath } from '../../system/installation.ts';

/*
 * A program that prints the workflow as the installed SDK wants it. Its bundler keeps 100 MB, which in the worker's own
 * process would slow the start of every command.
 */

const workflowsPath = packagePath('dist', 'chunks', 'workflow.js');
process.stdout.write((await bundleWorkflowCode({ workflowsPath, logger: new DefaultLogger('ERROR') })).code);
