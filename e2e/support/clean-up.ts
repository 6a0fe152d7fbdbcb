import { afterAll } from 'vitest';
import { cleanUp } from './server';

// Vitest ends its workers without an exit event.
afterAll(cleanUp);
