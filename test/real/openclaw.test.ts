import { describe } from 'vitest';
import { describeContract } from '../support/contract.ts';
import { gateway, local } from './support/openclaw.ts';

describe('agent --local', () => describeContract(local));
describe('gateway run', () => describeContract(gateway()));
