import { join } from 'node:path';
import { asObject } from '../../engine/json.ts';
import { hookLists } from '../command-hooks.ts';
import type { Launch, LaunchRequest } from '../host.ts';
import { HOOKS_OFF, optionWords, RUNS_ELSEWHERE, refuseOptions, takeOption, wouldEscape } from '../launching.ts';
import { givenSettings } from '../settings-file.ts';
import { qoderTable, refuseDisabledHooks } from './settings.ts';

const OTHER_DIRECTORY = 'moves the session away from the directory whose policy and settings were checked';
const OTHER_SETTINGS = 'makes Qoder read settings that were not checked';

const REFUSED_OPTIONS = {
  '--headless-fast-hooks': HOOKS_OFF,
  '--bare': HOOKS_OFF,
  '--setting-sources': 'can leave out the settings that hold the hooks',
  '--config-dir': OTHER_SETTINGS,
  '--cwd': OTHER_DIRECTORY,
  '-w': OTHER_DIRECTORY,
  '--remote': RUNS_ELSEWHERE,
  '--remote-session': RUNS_ELSEWHERE,
  '--remote-control': RUNS_ELSEWHERE,
  'remote-control': RUNS_ELSEWHERE,
  '--teleport': RUNS_ELSEWHERE,
};

const HEADLESS_PROOF_MS = 30_000;

export function prepareLaunch(request: LaunchRequest): Launch {
  const { folder, directory, relay, env, interactive } = request;
  const [program, ...fixedArgs] = request.argv;
  const words = [...fixedArgs, ...request.args];
  refuseOptions(words, REFUSED_OPTIONS);
  if (env.QODER_WORKING_DIR) throw wouldEscape('QODER_WORKING_DIR', OTHER_DIRECTORY);
  if (env.QODERCLI_SITE === 'cn') throw wouldEscape('QODERCLI_SITE', OTHER_SETTINGS);

  // Only the first --settings counts, so the user's are folded into ours.
  const [fixed, passed] = [takeOption(fixedArgs, '--settings'), takeOption(request.args, '--settings')];
  const given = givenSettings([...fixed.values, ...passed.values][0], directory);
  refuseDisabledHooks(request, given);
  const settings = {
    ...given,
    // Pinned, so that no file that the agent writes can switch the hooks off.
    disableAllHooks: false,
    hooksConfig: { ...asObject(given.hooksConfig), enabled: true, headlessFastMode: false },
    hooks: hookLists(qoderTable(relay), given.hooks),
  };

  const ours = fixed.rest.toSpliced(optionWords(fixed.rest).length, 0, '--settings', join(folder, 'settings.json'));
  const headless = !interactive || optionWords(words).some((word) => word === '-p' || word === '--print');
  return {
    argv: [program, ...ours, ...passed.rest],
    files: { 'settings.json': JSON.stringify(settings) },
    proofWithinMs: headless ? HEADLESS_PROOF_MS : undefined,
  };
}
