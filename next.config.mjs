/** @type {import('next').NextConfig} */
export default {
  output: 'standalone',
  outputFileTracingRoot: import.meta.dirname,
  // libsql's binaries are installed with the package, for the machine that it runs on.
  serverExternalPackages: ['libsql'],
  outputFileTracingExcludes: {
    '*': ['node_modules/sharp/**', 'node_modules/@img/**', 'node_modules/@libsql/{linux,darwin,win32}-*/**'],
  },
  images: { unoptimized: true },
  // `npm test` checks the types.
  typescript: { ignoreBuildErrors: true },
  // The routes under /api set their own. server/cli/serve/page-policy.ts adds the content security policy.
  headers: async () => [
    {
      source: '/((?!api/).*)',
      headers: [
        { key: 'X-Content-Type-Options', value: 'nosniff' },
        { key: 'Referrer-Policy', value: 'same-origin' },
      ],
    },
  ],
  poweredByHeader: false,
  agentRules: false,
};
