import { hasStore } from '../../audit/database.ts';
import { Retention } from '../../audit/retention.ts';
import { preparePlace } from '../../daemon/place.ts';
import { error, Refusal } from '../../diagnostics/diagnostic.ts';
import { type ConfigOption, daemonPlace, type JsonOption } from '../context.ts';
import { confirm, requirePerson } from '../person.ts';

type Options = ConfigOption & JsonOption & { readonly yes?: boolean };

/** With no `days` it only shows the setting. */
export async function retain(days: number | undefined, options: Options): Promise<number> {
  const place = await daemonPlace(options);
  if (days === undefined) {
    return say(hasStore(place.stateDir) ? new Retention(place.stateDir).days : Number.POSITIVE_INFINITY, 0, options);
  }

  requirePerson('audit retain');
  const question = `Remove audit rows older than ${inDays(days)}, now and from now on?`;
  if (Number.isFinite(days) && !options.yes && !(await confirm(question))) {
    throw new Refusal(error('not_confirmed', 'Nothing was changed.'));
  }
  preparePlace(place);
  const retention = new Retention(place.stateDir);
  retention.keepFor(days);
  return say(days, await retention.prune(), options);
}

const inDays = (days: number) => (days === 1 ? '1 day' : `${days} days`);

function say(days: number, removed: number, { json }: JsonOption): number {
  const isLimited = Number.isFinite(days);
  const said = `Rows are kept ${isLimited ? `for ${inDays(days)}` : 'forever'}.${removed ? ` Removed ${removed}.` : ''}`;
  console.log(json ? JSON.stringify({ days: isLimited ? days : null, removed }) : said);
  return 0;
}
