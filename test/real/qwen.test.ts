import { describeContract } from '../support/contract.ts';
import { qwenAgent as agent } from './support/qwen.ts';

describeContract(agent);
