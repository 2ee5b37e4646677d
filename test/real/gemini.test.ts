import { describeContract } from '../support/contract.ts';
import { geminiAgent as agent } from './support/gemini.ts';

describeContract(agent);
