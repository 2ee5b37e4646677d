import { describeContract } from '../support/contract.ts';
import { codexAgent as agent } from './support/codex.ts';

describeContract(agent);
