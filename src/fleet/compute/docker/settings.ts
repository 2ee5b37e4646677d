import * as z from 'zod/mini';

const text = z.string().check(z.minLength(1));

/** The Installation's `docker` section. */
export const settingsSchema = z.strictObject({
  image: z.string().check(z.regex(/^[a-z0-9][\w./:@-]*$/i, 'It must be the name of an image, such as reins-agent:1.')),
  host: z.optional(text),
  /** The folder of ca.pem, cert.pem and key.pem for `host`. */
  certificates: z.optional(text),
  /** The control plane's variables that every container gets. */
  passEnvironment: z.optional(z.array(text)),
  /** For each container. */
  limits: z.optional(
    z.strictObject({
      memoryMiB: z.optional(z.int().check(z.minimum(256))),
      cpus: z.optional(z.number().check(z.minimum(0.1))),
      processes: z.optional(z.int().check(z.minimum(128))),
    }),
  ),
});

export type DockerSettings = z.infer<typeof settingsSchema>;
