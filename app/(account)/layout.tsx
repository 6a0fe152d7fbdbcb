export { Doorway as default } from '@/components/account/doorway';
