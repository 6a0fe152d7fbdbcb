/** @type {import('next').NextConfig} */
export default {
  output: 'standalone',
  outputFileTracingRoot: import.meta.dirname,
  outputFileTracingExcludes: {
    '*': ['node_modules/sharp/**', 'node_modules/@img/**'],
  },
  images: { unoptimized: true },
  // `npm test` checks the types.
  typescript: { ignoreBuildErrors: true },
  // server/cli/serve/page-policy.ts adds the content security policy.
  headers: async () => [
    {
      source: '/:path*',
      headers: [
        { key: 'X-Content-Type-Options', value: 'nosniff' },
        { key: 'Referrer-Policy', value: 'same-origin' },
      ],
    },
  ],
  poweredByHeader: false,
  agentRules: false,
};
