import { useState } from 'preact/hooks';
import { IS_FLEET, setToken } from './api.ts';
import { Notice, Prose } from './parts.tsx';

const WORDS = IS_FLEET
  ? {
      label: 'API key',
      help: "The first key is in `api.key`, in the control plane's data folder. `reins fleet key NAME` makes another. What you enter is kept only in this tab.",
      refused: 'That key is not known, or was revoked.',
    }
  : {
      label: 'Token',
      help: 'Open the address that `reins console` printed, or paste its token here.',
      refused: 'That token is not valid. Each start of the console makes a new one.',
    };

export function SignIn({ wasRefused }: { wasRefused: boolean }) {
  const [typed, setTyped] = useState('');
  function submit(event: Event) {
    event.preventDefault();
    setToken(typed.trim().replace(/^.*#token=/, ''));
  }
  return (
    <main class="sign-in">
      <form class="card" onSubmit={submit}>
        <img src="console/icon.svg" alt="" width="36" height="36" />
        <h1>Sign in to Reins</h1>
        <p class="muted">
          <Prose text={WORDS.help} />
        </p>
        {wasRefused && <Notice tone="bad">{WORDS.refused}</Notice>}
        <label>
          {WORDS.label}
          <input
            type="password"
            required
            pattern="[ -~]+"
            autocomplete="off"
            onInput={(event) => setTyped(event.currentTarget.value)}
          />
        </label>
        <button type="submit" class="primary">
          Sign in
        </button>
      </form>
    </main>
  );
}
