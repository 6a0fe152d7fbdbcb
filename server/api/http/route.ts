import type { Viewer } from '../../model/views';
import type { Services } from '../services';

/** What a plain route is given, once its user is known. */
export interface Call extends Services {
  request: Request;
  viewer: Viewer;
  query: Record<string, string>;
}
