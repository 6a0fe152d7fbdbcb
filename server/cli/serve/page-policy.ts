import { randomBytes } from 'node:crypto';
import type { RequestListener } from 'node:http';

const HEADER = 'content-security-policy';

/** Lets pages run only our own scripts, and keeps them out of frames. */
export function withPagePolicy(handle: RequestListener): RequestListener {
  return (request, response) => {
    const nonce = randomBytes(16).toString('base64');
    const policy = [
      "default-src 'self'",
      `script-src 'self' 'nonce-${nonce}'`,
      "style-src 'self' 'unsafe-inline'",
      "img-src 'self' data:",
      "object-src 'none'",
      "base-uri 'none'",
      "form-action 'self'",
      "frame-ancestors 'none'",
    ].join('; ');
    // Next reads the first of these for its own scripts, and the root layout the second for the theme's.
    Object.assign(request.headers, { [HEADER]: policy, 'x-nonce': nonce });
    response.setHeader(HEADER, policy);
    handle(request, response);
  };
}
