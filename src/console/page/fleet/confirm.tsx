import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { post } from '../api.ts';
import { Dialog, Failure } from '../parts.tsx';

/** A call that changes the fleet, and the question before it. */
export interface Change {
  readonly verb: string;
  readonly title: string;
  readonly text: string;
  readonly shown?: ComponentChildren;
  readonly path: string;
  readonly body?: object;
}

export function Confirm({
  verb,
  title,
  text,
  shown,
  path,
  body,
  onSent,
  onClose,
}: Change & { onSent(): void; onClose(): void }) {
  const [isSending, setSending] = useState(false);
  const [failure, setFailure] = useState<Error>();
  async function send() {
    setSending(true);
    await post(path, body).then(onSent).then(onClose, setFailure);
    setSending(false);
  }
  return (
    <Dialog title={title} kind="question" onClose={onClose}>
      <p>{text}</p>
      {shown}
      <Failure of={failure} />
      <div class="controls">
        <button type="button" onClick={({ currentTarget }) => currentTarget.closest('dialog')?.close()}>
          Cancel
        </button>
        <button type="button" class="primary" disabled={isSending} onClick={send}>
          {verb}
        </button>
      </div>
    </Dialog>
  );
}
