// Where the page is. It is all in the fragment, as in #/activity?tool=Bash, so a proxy's log holds none of it.
import { useEffect, useState } from 'preact/hooks';
import { type Search, setToken, withSearch } from './api.ts';

export interface Place {
  readonly parts: readonly string[];
  readonly search: Search;
}

export const href = (path: string, search: Search = {}) => withSearch(`#/${path}`, search);

export function go(path: string, search?: Search): void {
  location.hash = href(path, search);
}

/** A token in the address is taken out of it, so that a copied link does not carry it. */
function currentPlace(): Place {
  const token = /^#token=([\w-]+)$/.exec(location.hash)?.[1];
  if (token) {
    history.replaceState(null, '', href(''));
    setToken(token);
  }
  const [, path = '', search] = /^#?\/?([^?]*)(.*)/.exec(location.hash) ?? [];
  return { parts: path.split('/'), search: Object.fromEntries(new URLSearchParams(search)) };
}

export function usePlace(): Place {
  const [place, setPlace] = useState(currentPlace);
  useEffect(() => {
    const follow = () => setPlace(currentPlace());
    addEventListener('hashchange', follow);
    follow();
    return () => removeEventListener('hashchange', follow);
  }, []);
  return place;
}
