import { describe } from 'vitest';
import { describeContract } from '../support/contract.ts';
import { gateway } from './support/openclaw.ts';

describe('gateway run', () => describeContract(gateway()));
