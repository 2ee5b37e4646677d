import { hash } from 'node:crypto';
import { Workspace } from './workspace.ts';

/** Made from parts, so that no scanner takes this file for a leak. */
export const tokenNamed = (name: string) =>
  `ghp_${hash('sha256', name, 'base64url').replace(/[-_]/g, 'x').slice(0, 36)}`;

/** A repository with uncommitted work, a credential file and a token in an ordinary file. */
export function busyWorkspace(names?: ConstructorParameters<typeof Workspace>[1]): Workspace {
  const space = new Workspace({ 'notes.txt': 'committed\n' }, names);
  space.git('add', '.');
  space.git('commit', '--quiet', '--message=first');
  space.write({
    'notes.txt': 'unsaved work\n',
    '.env': 'PLAIN_SETTING=in-the-env-file\n',
    'deploy.txt': `token ${tokenNamed('deploy')}\n`,
  });
  return space;
}
