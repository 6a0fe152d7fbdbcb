export { type RtmlReply, readRtmlReply } from './reply';
export { writeRtml, writeRtmlAbort } from './write';
