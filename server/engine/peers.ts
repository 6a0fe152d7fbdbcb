// How the servers of one installation know themselves and reach each other.
import type { Holder } from '../store/lease';

const LOOPBACK = '127.0.0.1';

export interface PeerSettings {
  /** Names this run of `serve`. */
  server: string;
  /** Where the engine listens. */
  address: string;
  port: number;
}

/** `serve` hands these to its two halves in the environment. */
export function peerSettings(): PeerSettings {
  const { GRIDBROKER_SERVER: server = '', GRIDBROKER_PEER_ADDRESS: address, GRIDBROKER_PEER_PORT: port } = process.env;
  return { server, address: address || LOOPBACK, port: Number(port ?? 0) };
}

export function checkReachable(self: Required<Holder>, leader: Required<Holder>): void {
  const hidden = [self, leader].find(({ url }) => new URL(url).hostname === LOOPBACK);
  if (!hidden || self.host === leader.host) return;
  throw new Error(
    `The servers on ${self.host} and ${leader.host} cannot reach each other. Start the one on ${hidden.host} with --peer-address.`,
  );
}
