#!/usr/bin/env node
// The `reins` command. It is built alone, and loads the rest through the code cache.
import { userFolders } from '../config/places.ts';
import { packageFile } from '../process/installation.ts';
import { loadChunks } from './loader/chunks.ts';
import { CodeCache, codeCacheFolder } from './loader/code-cache.ts';

const cache = new CodeCache(codeCacheFolder(() => userFolders(process.env).state));
process.on('exit', () => cache.save());
loadChunks(packageFile('dist/lib/main.js'), cache);
