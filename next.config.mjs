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
  poweredByHeader: false,
  agentRules: false,
};
