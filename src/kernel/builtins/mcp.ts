import type { Configure, ToolTraits } from '../protocol.ts';
import { Program, UNCLASSIFIED } from '../providers/program.ts';

const READ_ONLY: ToolTraits = { kind: 'data_source', risk: 'read_only', concurrency: { safe: true } };

interface McpConfig {
  readonly command: string;
  readonly args: readonly string[];
  readonly secrets: Readonly<Record<string, string>>;
  readonly read_only_tools: readonly string[];
}

/** Any MCP server on stdio, as a tool provider. */
export const configure: Configure<McpConfig> = async ({ config, directory, env, kernel }) => {
  const { command, args, secrets, read_only_tools } = config;
  if (Object.keys(secrets).some((name) => !/^[^=\0]+$/.test(name))) {
    throw new Error('Each name in secrets must be that of an environment variable.');
  }
  const program = new Program(
    async () => ({ argv: [command, ...args], cwd: directory, env: { ...env, ...secrets } }),
    (message) => void kernel.log({ level: 'debug', message }),
  );
  try {
    const toolset = await program.toolset((name) => (read_only_tools.includes(name) ? READ_ONLY : UNCLASSIFIED));
    const names = toolset.tools?.map(({ name }) => name) ?? [];
    if (!read_only_tools.every((name) => names.includes(name))) {
      throw new Error(`read_only_tools names a tool that the server lacks. It has: ${names.join(', ')}.`);
    }
    return { ...toolset, close: program.close };
  } catch (failure) {
    await program.close();
    throw failure;
  }
};
