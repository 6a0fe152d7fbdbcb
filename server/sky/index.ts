export { formatDec, formatRa, parseCoordinates, parseDec, parseDegrees, parseRa } from './angles';
export { altitudeCurve, type CurvePoint, darkSpans, nightAt, type Span } from './night';
export {
  altitudeAtAirmass,
  type Coordinates,
  type Position,
  positionAt,
  type Site,
  type Sky,
  separation,
  skyAt,
  TWILIGHTS,
  type Twilight,
  toJ2000,
  toOfDate,
  zenithAt,
} from './positions';
export {
  type Conditions,
  type Moments,
  momentsAt,
  OBSTACLES,
  type Obstacle,
  type Stretch,
  visibility,
} from './visibility';
