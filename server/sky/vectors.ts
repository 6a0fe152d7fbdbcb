export type Vector = readonly [number, number, number];

export const RADIANS: number = Math.PI / 180;

export const dot = (a: Vector, b: Vector): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

export const cross = (a: Vector, b: Vector): Vector => [
  a[1] * b[2] - a[2] * b[1],
  a[2] * b[0] - a[0] * b[2],
  a[0] * b[1] - a[1] * b[0],
];

export const scaled = (a: Vector, by: number): Vector => [a[0] * by, a[1] * by, a[2] * by];

export const plus = (a: Vector, b: Vector): Vector => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];

export const minus = (a: Vector, b: Vector): Vector => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];

export const unit = (a: Vector): Vector => scaled(a, 1 / Math.sqrt(dot(a, a)));

export const between = (a: Vector, b: Vector, share: number): Vector => plus(a, scaled(minus(b, a), share));

/** In degrees, between unit vectors. */
export const angle = (a: Vector, b: Vector): number => Math.acos(Math.max(-1, Math.min(1, dot(a, b)))) / RADIANS;

/** The angle from 0 up to 360. */
export const wrapped = (degrees: number): number => ((degrees % 360) + 360) % 360;

export function direction(longitude: number, latitude: number): Vector {
  const across = Math.cos(latitude * RADIANS);
  return [across * Math.cos(longitude * RADIANS), across * Math.sin(longitude * RADIANS), Math.sin(latitude * RADIANS)];
}

export const longitudeOf = ([x, y]: Vector): number => wrapped(Math.atan2(y, x) / RADIANS);

export const latitudeOf = ([x, y, z]: Vector): number => Math.atan2(z, Math.hypot(x, y)) / RADIANS;
