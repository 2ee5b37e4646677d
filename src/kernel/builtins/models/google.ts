import { createGoogleGenerativeAI } from '@ai-sdk/google';
import { modelProvider } from './provider.ts';

export const configure = modelProvider({ catalogue: 'google', connect: createGoogleGenerativeAI });
