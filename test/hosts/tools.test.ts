// Tools that run commands or pass files on, beside each host's main ones.
import { expect, test } from 'vitest';
import type { JsonObject } from '../../src/engine/json.ts';
import { hostNamed } from '../../src/hosts/registry.ts';

test.each<[string, string, JsonObject, string[]]>([
  ['claude', 'SendUserFile', { files: ['a://../b', 'a://b/../../c', 'a://b..c/d'] }, ['a://../b', 'a://b/../../c']],
  ['claude', 'Artifact', { file_path: 'a', file_paths: ['b', 'c'], title: 'd' }, ['a', 'b', 'c']],
  ['claude', 'SendUserFile', { files: ['.env'], caption: 'a' }, ['.env']],
  ['claude', 'Projects', { path: 'remote', local_path: '.env' }, ['.env']],
  ['codex', 'view_image', { path: '.env' }, ['.env']],
  ['qwen', 'artifact', { file_path: '.env' }, ['.env']],
  ['qwen', 'zoom_image', { file_path: '.env' }, ['.env']],
  ['openclaw', 'message', { media: ' a ', attachments: [{ filePath: 'file:///b' }], message: 'c' }, ['a', '/b']],
  ['openclaw', 'message', { media: 'https://example.com/.env', path: '' }, []],
  ['openclaw', 'pdf', { pdf: 'a', pdfs: ['b'] }, ['a', 'b']],
  ['openclaw', 'video_generate', { images: ['@a'] }, ['@a', 'a']],
])('%s: %s %j reads %j', (adapter, tool, input, paths) => {
  expect(hostNamed(adapter).tools.interpret(tool, input).files).toEqual(
    paths.map((path) => ({ access: 'read', path })),
  );
});

test("Claude Code's PowerShell is a shell", () => {
  expect(hostNamed('claude').tools.call('PowerShell', { command: 'git status' }, 'id')).toMatchObject({
    portableName: 'bash',
    intent: { command: 'git status' },
  });
});
