// Database clients, and the statements that reach them by argument, by file or on their input.
import { type QueryFact, REMOTE_HOME } from '../facts/facts.ts';
import { SOME, shown } from '../facts/text.ts';
import { flagsOf, leadingOptions, options } from './options.ts';
import { each, type Program, type ProgramTable } from './program.ts';

interface Client {
  readonly language?: QueryFact['language'];
  /** The options whose value is a statement. */
  readonly statement?: string;
  /** The options whose value is a file of statements. */
  readonly file?: string;
  /** The options whose value names the database, which is otherwise the first operand. */
  readonly database?: string;
  /** The other options that take a value. */
  readonly valued?: string;
}

/** Drops the user, the password and the parameters from a connection string. */
function withoutSecrets(given: string): string {
  const address = shown(given);
  if (!address.includes('://')) return /\bdbname=(\S+)/.exec(address)?.[1] ?? (/[=@]/.test(address) ? '' : address);
  return address.slice(Math.max(address.lastIndexOf('@') + 1, address.indexOf('://') + 3)).split(/[?;]/)[0] ?? '';
}

/** What a query prints that builds statements, as `SELECT 'DROP TABLE ' || name` does. */
function builtStatements(text: string): string {
  const starts = text.matchAll(/\bselect\s{1,9}(?:(?:format|concat) ?\(\s{0,9})?['"]((?:drop|truncate) [\w ]{0,40})/gi);
  return [...starts].map(([, start]) => `${start}${SOME};\n`).join('');
}

function client({ language = 'sql', statement = '', file = '', database = '', valued = '' }: Client): Program {
  const parse = options([statement, file, database, valued].join(' '));
  return ({ name, args, stdin, shell }) => {
    const given = parse(args);
    const of = (flags: string) => given.values(...flags.split(' '));
    const target = withoutSecrets(of(database)[0] ?? given.operands[0] ?? '') || name;
    const texts = [...of(statement), ...of(file).map((path) => shell.contentOf(path, stdin)), stdin];
    for (const text of texts) if (text) shell.query(language, text, target);
    const all = texts.join('\n');
    const built = builtStatements(all);
    if (built && all.includes('\\gexec')) shell.query(language, built, target);
    return built || undefined;
  };
}

/** sqlite3 and duckdb take a file, then statements. Their options have one dash. */
const embedded: Program = ({ args, stdin, shell }) => {
  const isValue = (at: number) => /^--?(?:separator|nullvalue|newline|init|cmd|c|s)$/.test(args[at - 1] ?? '');
  const file = args.find((arg, at) => !/^--?\w+$/.test(arg) && !isValue(at)) ?? ':memory:';
  const database = file === ':memory:' ? file : shell.resolve(file);
  if (file !== ':memory:') shell.touch('read', file);
  for (const text of [...args, stdin]) if (text && text !== file) shell.query('sql', text, database);
  return undefined;
};

const mysql = client({
  statement: '-e --execute --init-command',
  database: '-D --database',
  valued: '-h --host -P --port -u --user -S --socket',
});

const redisOptions = leadingOptions('-h -p -a -n -u -s -r -i --user --pass --cacert --cert --key');
const herokuOptions = options('-a --app -r --remote');
const postgresOptions = options('-h --host -p --port -U --username --maintenance-db');

/** For a tool whose statement is an operand after its own subcommands, as in `bq query` or `turso db shell`. */
const statementOperands: Program = ({ name, args, stdin, shell }) => {
  for (const arg of args) if (/\s/.test(arg)) shell.query('sql', arg.replace(/^--[\w-]+=/, ''), name);
  if (stdin) shell.query('sql', stdin, name);
  return undefined;
};

/** For a tool that is a client only under one of these subcommands. */
function underVerb(verbs: RegExp): Program {
  return (run) => (run.args.some((arg) => verbs.test(arg)) ? statementOperands(run) : undefined);
}

const dbConsole = underVerb(/^(?:db|dbconsole|dbshell)$/);

/** For a tool that drops what its last operand names: always, or under one of these subcommands. */
function dropper(verbs?: RegExp): Program {
  return ({ args, shell }) => {
    const { operands } = flagsOf(args);
    if (operands.some((word) => verbs?.test(word) ?? true) && !args.includes('--help'))
      shell.query('sql', 'DROP DATABASE', operands.at(-1) ?? '');
    return undefined;
  };
}

export const DATABASES: ProgramTable = {
  ...each(
    'psql pgcli usql',
    client({
      statement: '-c --command',
      file: '-f --file',
      database: '-d --dbname',
      valued: '-h --host -p --port -U --username -v --set -o -F -P -L',
    }),
  ),
  ...each(
    'mysql mariadb mycli mysqlsh',
    // A password follows -p with no space, and its letters must not be read as options.
    (run) => mysql({ ...run, args: run.args.filter((arg) => !arg.startsWith('-p')) }),
  ),
  ...each('sqlite3 sqlite duckdb litecli', embedded),
  sqlcmd: client({ statement: '-Q -q', file: '-i', database: '-d', valued: '-S -U -P' }),
  ...each(
    'clickhouse-client clickhouse snowsql',
    client({ statement: '-q --query', database: '-d --database', valued: '-h --host -u --user --password --port' }),
  ),
  ...each(
    'cockroach cqlsh trino presto spark-sql hive beeline',
    client({ statement: '-e --execute', file: '-f --file', database: '-d --database --url', valued: '-u -p --host' }),
  ),
  ...each('sqlplus prisma', client({ file: '--file' })),
  ...each('bq turso wrangler influx cypher-shell snow impala-shell ysqlsh vsql isql db2 sql', statementOperands),
  ...each('supabase dolt pscale', underVerb(/^(?:db|sql|shell)$/)),
  rails: (run) =>
    /^r(?:unner)?$/.test(run.args[0] ?? '') ? run.exec(['ruby', '-e', run.args.at(-1) ?? '']) : dbConsole(run),
  ...each('django-admin manage.py', (run) =>
    run.args[0] === 'shell' ? run.exec(['python', ...run.args.slice(1)]) : dbConsole(run),
  ),
  heroku(run) {
    const [verb, ...command] = herokuOptions(run.args).operands;
    if (verb !== 'run') return statementOperands(run);
    return run.script(command.join(' '), run.shell.at({ name: 'heroku' }, REMOTE_HOME));
  },
  'sqlite-utils': ({ args: [verb = '', ...rest], exec }) =>
    exec([
      'sqlite3',
      ...(verb === 'drop-table' ? [rest[0] ?? '', 'DROP TABLE'] : verb === 'query' ? rest : [verb, ...rest]),
    ]),
  ...each(
    'mongosh mongo',
    client({
      language: 'mongo',
      statement: '--eval',
      file: '-f --file',
      valued: '-u -p --username --password --host --port',
    }),
  ),
  ...each('redis-cli valkey-cli keydb-cli', ({ name, args, stdin, shell }) => {
    const given = redisOptions(args);
    shell.query('redis', given.operands.join(' ') || (stdin ?? ''), given.value('-h') ?? name);
    return undefined;
  }),
  dropdb({ args, shell }) {
    const [database] = postgresOptions(args).operands;
    if (database && !args.includes('--help')) shell.query('sql', 'DROP DATABASE', withoutSecrets(database));
    return '';
  },
  ...each('mysqladmin mariadb-admin', dropper(/^drop$/)),
  pg_dropcluster: dropper(),
};
