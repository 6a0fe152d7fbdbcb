// The FITS files among a job's outputs.
import { buffer } from 'node:stream/consumers';
import type { FrameView } from '../model/telescope-views';
import { KiB } from '../model/units';
import type { OutputFile, Page } from '../model/views';
import { type Cards, readHeader } from '../sites/telescopes/fits';
import { outputPage } from './outputs';
import type { Services } from './services';

const HEADER_BYTES = 64 * KiB;

export async function framePage({ db, files }: Services, id: string, cursor?: string): Promise<Page<FrameView>> {
  const page = await outputPage(db, id, false, cursor);
  const rows: FrameView[] = [];
  for (const file of page.rows.filter(({ path }) => /\.f(its?|ts)$/i.test(path))) {
    const start = buffer(files.open(file.hash, { offset: 0, length: HEADER_BYTES }));
    // A file that only has the name of an image is still listed.
    rows.push(frameOf(file, await start.then(readHeader).catch((): Cards => ({}))));
  }
  return { ...page, rows };
}

function frameOf({ job, path, size, url }: OutputFile, header: Cards): FrameView {
  const text = (key: string): string | null => header[key]?.toString() ?? null;
  const { RA: ra, DEC: dec, EXPTIME: seconds } = header;
  return {
    ...{ job, path, size, url, previewUrl: url.replace('/output?', '/preview?') },
    ...{ object: text('OBJECT'), type: text('IMAGETYP'), filter: text('FILTER'), takenAt: text('DATE-OBS') },
    seconds: typeof seconds === 'number' ? seconds : null,
    pointing: typeof ra === 'number' && typeof dec === 'number' ? { ra, dec } : null,
  };
}
