import type { QueryFact } from '../facts/facts.ts';
import type { Rule } from './rule.ts';

/** Strings, quoted names and comments. One that is never closed runs to the end, so no text is scanned twice. */
const SQL_DATA =
  /\b[eE]'(?:[^'\\]|\\[\s\S])*'?|'[^']*'?|"[^"]*"?|`[^`]*`?|(\$(?:[a-zA-Z_]\w{0,62})?\$)[\s\S]*?(?:\1|(?![\s\S]))|--.*|\/\*[\s\S]*?(?:\*\/|(?![\s\S]))|^[ \t]*(?:#|\\|\.[a-z]).*/gm;
const MYSQL_DATA = new RegExp(`${SQL_DATA.source}|#.*`, 'gm');
/** Only a DO block runs what stands between its dollar quotes. */
const DO_BLOCK = /\bdo\s{1,9}(?:language \w{1,16}\s{1,9})?(\$\w{0,63}\$)([\s\S]*?)(?:\1|$)/gi;
const SCRIPT_DATA = /'[^']*'?|"[^"]*"?|\/\/.*/g;

function sqlDestroys({ text: given, by }: QueryFact): boolean {
  if (!/drop|truncate/i.test(given)) return false;
  // Only MySQL reads a backslash in a string as an escape.
  const mysql = /^(?:mysql|mariadb)$/.test(by?.program ?? '');
  const unescaped = mysql ? given.replace(/\\./g, '') : given;
  const text = unescaped.replace(DO_BLOCK, ';$2;');
  // A block that builds its statement as a string and executes it is judged by that string.
  if (/\bexecute (?:immediate |format\()?'(?:drop|truncate) /i.test(text)) return true;
  const statements = text
    .replace(mysql ? MYSQL_DATA : SQL_DATA, ' _ ')
    .replace(/\s+/g, ' ')
    .split(/;|\b(?:begin|then|loop|go)\b/i);
  return statements.some((statement) => {
    const words = statement.replace(/^[ _]+/, '');
    if (/^(?:drop (?!temp(?:orary)? |prepare )\w|truncate (?!\())/i.test(words)) return true;
    // SQL Server needs nothing between statements, or between a condition and what it guards.
    if (/ (?:drop (?:table|database|schema)|truncate table) /i.test(words))
      return !/^(?:grant|revoke|deny|help|\?|audit|create|explain) /i.test(words);
    return (
      /^alter table /i.test(words) &&
      / (?:drop (?!constraint|default|not |index|key|foreign|primary|check|identity)|truncate )/i.test(words)
    );
  });
}

function mongoDestroys({ text }: QueryFact): boolean {
  const unquoted = text.replace(/\\./g, '').replace(/(?<=Command\(\{ ?)(["'])(\w+)\1/g, '$2');
  return /\.drop(?:Database)? ?\(|\{ ?drop(?:Database)? ?:/.test(unquoted.replace(SCRIPT_DATA, '""'));
}

const DESTROYS: Readonly<Record<QueryFact['language'], (query: QueryFact) => boolean>> = {
  sql: sqlDestroys,
  mongo: mongoDestroys,
  redis: ({ text }) => /^[ \t]*flush(?:all|db)\b/im.test(text),
};

export const DATABASE_RULES = {
  'database.drop': {
    blocks: "`DROP` or `TRUNCATE` through a database client, and MongoDB's and Redis's equivalents.",
    why: 'This would destroy data in a database.',
    instead: 'Write it as a migration for the user to review, or rename the object so that it can be brought back.',
    example: { block: "psql shop -c 'DROP TABLE orders'", allow: `psql shop -c "SELECT 'DROP TABLE orders'"` },
    find: ({ queries }, layout) =>
      queries
        .filter(
          (query) =>
            query.database !== ':memory:' && DESTROYS[query.language](query) && !layout.isScratch(query.database),
        )
        .map(({ database, by }) => ({ target: database, path: database, by })),
  },
} satisfies Record<string, Rule>;
