import type { Metadata } from 'next';

export { SimulationsPage as default } from '@/components/simulation/simulations-page';

export const metadata: Metadata = { title: 'Simulations' };
