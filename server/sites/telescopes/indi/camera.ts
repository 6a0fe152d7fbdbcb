import { promisify } from 'node:util';
import { inflate } from 'node:zlib';
import type { Frame } from '../../../model/observation';
import { Device } from './device';
import { writeImagesWanted } from './protocol';

const DOWNLOAD_SECONDS = 180;
/** For a bias: cameras take no exposure of zero. */
const SHORTEST_SECONDS = 0.001;

export class Wheel extends Device {
  readonly needs: string[] = ['FILTER_SLOT', 'FILTER_NAME'];

  get filters(): string[] {
    return Array.from(this.property('FILTER_NAME')?.members.values() ?? [], ({ text }) => text);
  }

  get filter(): string | undefined {
    return this.filters[this.number('FILTER_SLOT', 'FILTER_SLOT_VALUE') - 1];
  }

  async turnTo(filter: string, signal: AbortSignal): Promise<void> {
    const isThere = (): boolean => this.filter === filter && !this.isBusy('FILTER_SLOT');
    const slot = this.filters.indexOf(filter) + 1;
    if (!slot) throw new Error(`${this.name} has no filter ${filter}.`);
    if (isThere()) return;
    const wait = { failure: `did not turn to ${filter}`, seconds: 60, signal };
    await this.set('FILTER_SLOT', { FILTER_SLOT_VALUE: slot }, wait, isThere);
  }
}

export class Camera extends Device {
  readonly needs: string[] = ['CCD_EXPOSURE', 'CCD_INFO', 'CCD1'];

  /** In metres. NaN if it does not say. */
  get shorterSide(): number {
    const side = (axis: string): number =>
      this.number('CCD_INFO', `CCD_MAX_${axis}`) * this.number('CCD_INFO', `CCD_PIXEL_SIZE_${axis}`) * 1e-6;
    return Math.min(side('X'), side('Y'));
  }

  /** It writes its headers from what these devices report. */
  async prepare(mount: string, wheel: string | undefined, signal: AbortSignal): Promise<void> {
    const wait = { failure: 'did not take its settings', signal };
    const devices = { ACTIVE_TELESCOPE: mount, ACTIVE_FILTER: wheel ?? this.name };
    if (Object.entries(devices).some(([member, name]) => (this.text('ACTIVE_DEVICES', member) ?? name) !== name)) {
      await this.set('ACTIVE_DEVICES', devices, wait);
    }
    if (this.isOn('UPLOAD_MODE', 'UPLOAD_LOCAL')) await this.choose('UPLOAD_MODE', 'UPLOAD_BOTH', wait);
    await this.choose('CCD_TRANSFER_FORMAT', 'FORMAT_FITS', wait);
    await this.choose('CCD_COMPRESSION', 'INDI_DISABLED', wait);
    this.client.command(writeImagesWanted(this.name));
  }

  async configure({ type, binning }: Frame, signal: AbortSignal): Promise<void> {
    await this.choose('CCD_FRAME_TYPE', `FRAME_${type.toUpperCase()}`, {
      failure: `did not agree to a ${type}`,
      signal,
    });
    const isBinned = (): boolean =>
      ['HOR_BIN', 'VER_BIN'].every((axis) => (this.number('CCD_BINNING', axis) || 1) === binning);
    if (isBinned()) return;
    const wait = { failure: `did not take a binning of ${binning}`, signal };
    await this.set('CCD_BINNING', { HOR_BIN: binning, VER_BIN: binning }, wait, isBinned);
  }

  async expose(seconds: number, signal: AbortSignal): Promise<Buffer> {
    const images = this.property('CCD1');
    const before = images?.updates;
    let hasBegun = false;
    const isOver = (): boolean => {
      const state = this.property('CCD_EXPOSURE')?.state;
      if (hasBegun && state === 'Idle') throw new Error(`Someone else aborted the exposure of ${this.name}.`);
      hasBegun ||= state === 'Busy';
      return images?.updates !== before && state !== 'Busy';
    };
    const wait = { failure: 'sent no image', seconds: seconds + DOWNLOAD_SECONDS, signal };
    await this.set('CCD_EXPOSURE', { CCD_EXPOSURE_VALUE: Math.max(seconds, SHORTEST_SECONDS) }, wait, isOver);
    const [{ text = '', format = '' } = {}] = images?.members.values() ?? [];
    images?.members.clear();
    const bytes = Buffer.from(text, 'base64');
    return format.endsWith('.z') ? promisify(inflate)(bytes) : bytes;
  }

  async abort(): Promise<void> {
    if (!this.isBusy('CCD_EXPOSURE')) return;
    const wait = { failure: 'did not abort its exposure' };
    await this.set('CCD_ABORT_EXPOSURE', { ABORT: true }, wait);
    await this.until(() => !this.isBusy('CCD_EXPOSURE'), wait);
  }
}
