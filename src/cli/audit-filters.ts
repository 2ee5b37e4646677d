import { type Command, Option } from 'commander';
import { VERDICTS } from '../audit/verdicts.ts';
import { auditedEvent, moment } from './arguments.ts';

/** Adds the flags that choose rows, of this machine's audit or of a fleet's. */
export const withAuditFilters = (command: Command): Command =>
  command
    .option('--session <id>', 'only this session')
    .option('--event <name>', 'only this event, such as tool.before', auditedEvent)
    .option('--tool <name>', "only this tool, by the host's name for it")
    .addOption(new Option('--verdict <verdict>', 'only this verdict').choices(VERDICTS))
    .option('--rule <id>', 'only this rule')
    .option('--since <when>', 'only since this date, or this long ago, such as 2h', moment);
