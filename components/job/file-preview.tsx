import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { formatSize, KiB, MiB } from '@/server/model/units';
import type { OutputFile } from '@/server/model/views';
import { fetchBytes, ownPace } from '../api';
import { Code } from '../ui/code';
import { Loaded } from '../ui/loaded';

const TEXT_BYTES = 128 * KiB;
const LARGEST_IMAGE = 32 * MiB;

const IMAGE_TYPES = new Map(
  Object.entries({ png: 'png', jpg: 'jpeg', jpeg: 'jpeg', gif: 'gif', webp: 'webp', avif: 'avif', svg: 'svg+xml' }),
);

export function imageType(path: string): string | undefined {
  const subtype = IMAGE_TYPES.get(/\.(\w+)$/.exec(path)?.[1]?.toLowerCase() ?? '');
  return subtype && `image/${subtype}`;
}

async function fetchStart({ url }: OutputFile, length: number, signal: AbortSignal): Promise<Blob> {
  return (await fetchBytes(`${url}&length=${length}`, signal)).blob();
}

/** The server never calls a job's file an image. In an img element, and from a data address, it can run no script. */
function dataAddress(blob: Blob, type: string): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(new Blob([blob], { type }));
  });
}

async function contentOf(file: OutputFile, signal: AbortSignal): Promise<{ image?: string; text?: string }> {
  const type = imageType(file.path);
  if (type)
    return file.size > LARGEST_IMAGE
      ? {}
      : { image: await dataAddress(await fetchStart(file, file.size, signal), type) };
  const text = await (await fetchStart(file, TEXT_BYTES, signal)).text();
  return text.includes('\0') ? {} : { text };
}

export function FilePreview({ file }: { file: OutputFile }): ReactNode {
  const { path, size, hash } = file;
  const [broken, setBroken] = useState<string>();
  const content = useQuery({
    queryKey: ['preview', path, hash],
    queryFn: ({ signal }) => contentOf(file, signal),
    ...ownPace(false),
    staleTime: Infinity,
    gcTime: 0,
  });
  return (
    <div className="space-y-2 border-t p-4">
      <Loaded query={content}>
        {({ image, text }) => {
          if (image && broken !== hash) {
            return (
              <img
                src={image}
                alt={path}
                onError={() => setBroken(hash)}
                className="mx-auto max-h-128 rounded border bg-white"
              />
            );
          }
          if (!size) return <p className="text-muted">This file is empty.</p>;
          if (!text) return <p className="text-muted">This file cannot be shown here. Download it to open it.</p>;
          return (
            <>
              <Code label={path} text={text} />
              {size > TEXT_BYTES && (
                <p className="text-xs text-muted">
                  The first {formatSize(TEXT_BYTES)} of {formatSize(size)}. The download has all of it.
                </p>
              )}
            </>
          );
        }}
      </Loaded>
    </div>
  );
}
