export { decodeXml } from '../../model/xml-text';
export { type RtmlReply, readRtmlReply } from './reply';
export { type RtmlEnvelope, writeRtml, writeRtmlAbort } from './write';
