import { render } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { TOKEN_CHANGED, token } from './api.ts';
import { usePlace } from './place.ts';
import { Shell } from './shell.tsx';
import { SignIn } from './sign-in.tsx';
import { applyTheme } from './theme.tsx';

function App() {
  const place = usePlace();
  const [access, setAccess] = useState({ token: token(), wasRefused: false });
  useLayoutEffect(() => {
    addEventListener(TOKEN_CHANGED, (event) =>
      setAccess({ token: token(), wasRefused: (event as CustomEvent<boolean>).detail }),
    );
  }, []);
  return access.token ? <Shell key={access.token} place={place} /> : <SignIn wasRefused={access.wasRefused} />;
}

applyTheme();
render(<App />, document.body.appendChild(document.createElement('div')));
