import { createCipheriv, createDecipheriv, createHmac, randomBytes } from 'node:crypto';

const CIPHER = 'aes-256-gcm';
const FORMAT = 'v1';

/** Encrypts what the store must not hold in the clear. A sealed text opens only for the `owner` that it was sealed for. */
export class Vault {
  readonly #key: Buffer;

  /** `key` has 32 bytes. */
  constructor(key: Buffer) {
    this.#key = key;
  }

  /** Tells one key from another, and gives nothing of either away. */
  get fingerprint(): string {
    return createHmac('sha256', this.#key).update('reins fleet key').digest('hex');
  }

  /** A key that every replica can make again, and that no other `purpose` shares. */
  derive(purpose: string): string {
    return createHmac('sha256', this.#key).update(`reins derived ${purpose}`).digest('hex');
  }

  seal(text: string, owner: string): string {
    const nonce = randomBytes(12);
    const cipher = createCipheriv(CIPHER, this.#key, nonce).setAAD(Buffer.from(owner));
    const body = Buffer.concat([cipher.update(text, 'utf8'), cipher.final()]);
    return [FORMAT, ...[nonce, cipher.getAuthTag(), body].map((part) => part.toString('base64url'))].join('.');
  }

  open(sealed: string, owner: string): string {
    const part = (index: number) => Buffer.from(sealed.split('.')[index] ?? '', 'base64url');
    const decipher = createDecipheriv(CIPHER, this.#key, part(1), { authTagLength: 16 });
    decipher.setAAD(Buffer.from(owner)).setAuthTag(part(2));
    return Buffer.concat([decipher.update(part(3)), decipher.final()]).toString();
  }
}
